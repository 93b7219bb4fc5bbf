"""Hold the output of another program for the exercise to ours."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from textwrap import indent

from carambola._base.streams import opened_text
from carambola._base.text import plural
from carambola._shots.solve import format_case

_MOST_LINE_CHARS = 10**7


def compare_with(
    output: Path, encoding: str, answers: Iterable[tuple[list[int], str]]
) -> tuple[bool, str]:
    """Whether they are the same, and the words for it. Any line ends will do."""
    with opened_text(output, encoding) as stream:
        lines = iter(lambda: stream.readline(_MOST_LINE_CHARS).removeprefix("\ufeff"), "")
        number = 0
        for number, (shot, ours) in enumerate(answers, 1):
            theirs = _next_answer(lines, ours)
            if theirs != ours:
                return False, _difference(number, shot, ours, theirs)
        if extra := next(lines, ""):
            kind = "whitespace" if all(map(str.isspace, chain([extra], lines))) else "output"
            return False, (
                f"The answers to {plural(number, 'case')} are right, but extra {kind} follows "
                f"them, starting with {extra[:60]!r}."
            )
    return True, f"The output is right on {plural(number, 'case')}."


def _next_answer(lines: Iterator[str], ours: str) -> str:
    """Their lines until those hold as much text as ours, and then one more, for the empty line."""
    taken, missing = [], len(_bare(ours))
    for line in islice(lines, 3 * ours.count("\n")):
        taken.append(line)
        if missing <= 0:
            break
        missing -= len(_bare(line))
    return "".join(taken)


def _difference(number: int, shot: list[int], ours: str, theirs: str) -> str:
    pairs = enumerate(zip_longest(ours.splitlines(True), theirs.splitlines(True), fillvalue=""), 1)
    line, (expected, got) = next((line, pair) for line, pair in pairs if pair[0] != pair[1])
    # Where the empty line is missing, the first line of the next answer stands in its place.
    only_spaces = _bare(ours) in (_bare(theirs), _bare(re.sub(r".*:.*\n?\Z", "", theirs)))
    verdict = (
        "differs only in whitespace" if only_spaces else "differs" if theirs else "has no output"
    )
    shown = "".join(
        c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in theirs[: 2 * len(ours) + 200]
    )
    blocks = {"Input": format_case(shot), "Expected": ours, "Got": shown}
    return "\n".join(
        [
            f"Case {number} {verdict}.",
            *(f"{title}:\n{indent(text.rstrip(), '  ')}" for title, text in blocks.items()),
            f"Line {line} of its answer should be {expected[:100]!r}, not {got[:100]!r}.",
        ]
    )


def _bare(text: str) -> str:
    return "".join(text.split())
