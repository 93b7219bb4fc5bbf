"""Compare another program's output for the exercise with ours, and explain the first difference."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from textwrap import indent

from carambola._base.errors import InputError
from carambola._base.streams import opened_text
from carambola._base.wording import plural, show_command
from carambola._shots.solve import format_case

_LOOK_AHEAD_CHARS = 10**6  # Past a difference. The output of an endless loop is read no further.
_QUOTED_CHARS = 100
_UTF16_MARKS = (r"\xff\xfe", r"\xfe\xff")  # As `backslashreplace` spells them.
_VERDICT_LINE = re.compile(r"[\s\d(),]*:[^.=]*")  # Cushions and a colon, and no row of a board.


def compare_with(
    output: Path, encoding: str, answers: Iterable[tuple[list[int], str]], cushions: int
) -> tuple[bool, str]:
    """Whether they are the same, and the words for it. Any line ends will do."""
    option = "--compare-encoding"
    with opened_text(
        output, encoding, errors="backslashreplace", option=option, formats="plain text"
    ) as stream:
        unused = stream.read(len(_UTF16_MARKS[0]))
        if unused in _UTF16_MARKS:
            raise InputError(
                f"{output} starts like UTF-16, which PowerShell's > writes; add {option} utf-16"
            )
        number = 0
        for number, (shot, ours) in enumerate(answers, 1):
            theirs = unused + stream.read(len(ours) - len(unused))
            unused = ""
            if theirs != ours:
                rest = theirs + stream.read(2 * len(ours) + _LOOK_AHEAD_CHARS)
                difference = _difference(number, shot, ours, rest)
                return False, f"{difference}\nSee it with: {show_command(shot, cushions)}"
        if number == 0:
            raise InputError("the input holds no cases, so there is nothing to compare")
        extra = unused + stream.read(_LOOK_AHEAD_CHARS)
    if extra:
        kind = "whitespace" if extra.isspace() else "output"
        return False, (
            f"The answers to {plural(number, 'case')} are right, but extra {kind} follows "
            f"them, starting with {_quoted(extra)}."
        )
    return True, f"The output is right on {plural(number, 'case')}."


def _difference(number: int, shot: list[int], ours: str, rest: str) -> str:
    """`rest` is their output from this case on."""
    theirs = _first_answer(rest, ours)
    if not rest:
        verdict = "has no output"
    elif _without_whitespace("".join(theirs)) == _without_whitespace(ours):
        verdict = "differs only in whitespace"
    else:
        verdict = "differs"
    blocks = {"Input": format_case(shot), "Expected": ours, "Got": _shown(theirs, ours)}
    return "\n".join(
        [
            f"Case {number} {verdict}.",
            *(f"{title}:\n{indent(text.rstrip(), '  ')}" for title, text in blocks.items()),
            _first_wrong_line(ours, rest),
        ]
    )


def _first_answer(rest: str, ours: str) -> list[str]:
    """Its lines end at the next verdict, or at an empty line once there are as many as in ours."""
    answer: list[str] = []
    lines_missing = ours.count("\n") - 1
    has_verdict = False
    for line in io.StringIO(rest):  # `splitlines` would also split at some stray bytes.
        if _VERDICT_LINE.fullmatch(line):
            if has_verdict:
                break
            has_verdict = True
        if not line.isspace():
            lines_missing -= 1
        elif lines_missing <= 0:
            break
        answer.append(line)
    return answer


def _shown(theirs: list[str], ours: str) -> str:
    """Their lines, cut only where they are far longer, or far more, than ours."""
    our_lines = ours.splitlines()
    most_chars = 2 * max(map(len, our_lines)) + _QUOTED_CHARS
    most_lines = 2 * len(our_lines) + 20
    shown = []
    for line in theirs[:most_lines]:
        text = line.removesuffix("\n")
        shown.append(_visible(text[:most_chars]) + (" [and more]" if text[most_chars:] else ""))
    if theirs[most_lines:]:
        shown.append("[and more]")
    return "\n".join(shown)


def _first_wrong_line(ours: str, rest: str) -> str:
    fault = next(index for index, char in enumerate(ours) if not rest.startswith(char, index))
    line = ours.count("\n", 0, fault) + 1
    line_start = ours.rfind("\n", 0, fault) + 1
    place, start = f"Line {line} of its answer", line_start
    if fault - line_start >= _QUOTED_CHARS:  # The quotes would stop short of it.
        start = fault
        place += f", from character {start - line_start + 1},"
    got = f"not {_quoted(rest[start:])}" if rest[start:] else "but the output ends"
    return f"{place} should be {_quoted(ours[start:])}, {got}."


def _quoted(text: str) -> str:
    """The start of its first line."""
    line, line_end, _ = text[:_QUOTED_CHARS].partition("\n")
    return f"'{_visible(line + line_end)}'"


def _visible(text: str) -> str:
    """With escapes for what a terminal would hide, or obey."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _without_whitespace(text: str) -> str:
    return "".join(text.split())
