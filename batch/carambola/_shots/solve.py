"""The exercise's text format: six integers a case in, cushions, verdict and board out."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from carambola import judge
from carambola._base.errors import InputError, broken_rule
from carambola._base.rules import (
    INT64_MAX,
    MAX_TEXT_CELLS,
    SHOT_COLUMNS,
    bounded,
    check_shot,
    check_text_board,
    checked_cushions,
)
from carambola._base.streams import opened_text
from carambola._base.wording import format_points

_INTEGER = re.compile(r"[+-]?[0-9]{1,30}")
_CHUNK_CHARS = 2**16


class _Word(NamedTuple):
    line: int
    text: str


def answers(source: Path, encoding: str, cushions: int) -> Iterator[tuple[list[int], str]]:
    """Each case and its answer, as soon as it is read."""
    cushions = checked_cushions(cushions)
    # Bytes that cannot be decoded fail their own case, after the cases before it are answered.
    with opened_text(source, encoding, errors="replace", formats="plain text") as text:
        words = _words(text)
        cases = iter(lambda: list(islice(words, len(SHOT_COLUMNS))), [])
        for number, case in enumerate(cases, 1):
            n, m, white_x, white_y, red_x, red_y = shot = _checked_case(number, case)
            played = judge.play(n, m, (white_x, white_y), (red_x, red_y), cushions)
            verdict = "si" if played.outcome == "carambola" else "no"
            yield shot, f"{format_points(played.cushion_points)}: {verdict}\n{played.board}\n\n"


def hard_cases(count: int, max_size: int, seed: int) -> Iterator[list[int]]:
    """The shots of `sample_shots`, skipping boards that are too large to print."""
    from carambola._shots.sample import sampled_chunks  # `solve` starts faster without NumPy.

    count = bounded("count", count, 0)
    all_fit = max_size**2 <= MAX_TEXT_CELLS
    to_sample = count if all_fit else INT64_MAX  # Chunks are drawn only until there are enough.
    chunks = sampled_chunks(to_sample, max_size, 3, seed)
    shots = (shot for chunk in chunks for shot in chunk.T.tolist())
    printable = (shot for shot in shots if shot[0] * shot[1] <= MAX_TEXT_CELLS)
    return islice(printable, count)


def format_case(shot: list[int]) -> str:
    return "{} {}\n{} {} {} {}\n".format(*shot)


def _words(source: TextIO) -> Iterator[_Word]:
    """Reads long lines in chunks, since a whole file may be on one."""
    line, unfinished = 1, ""
    chunk = source.readline(_CHUNK_CHARS)
    while chunk:
        words = (unfinished + chunk).split()
        cut_mid_word = not chunk[-1].isspace()
        unfinished = words.pop()[:_CHUNK_CHARS] if cut_mid_word else ""
        yield from (_Word(line, word) for word in words)
        if chunk.endswith("\n"):
            line += 1
        chunk = source.readline(_CHUNK_CHARS)
    if unfinished:
        yield _Word(line, unfinished)


def _checked_case(number: int, case: list[_Word]) -> list[int]:
    words = dict(zip(SHOT_COLUMNS, case, strict=False))
    try:
        shot = [_integer(name, word.text) for name, word in words.items()]
        if len(shot) < len(SHOT_COLUMNS):
            raise InputError(f"the input ends after {len(shot)} of the case's six integers")
        check_shot(*shot)
        check_text_board(*shot[:2])
    except InputError as error:
        if error.column:
            raise InputError(f"case {number}, line {words[error.column].line}, {error}") from None
        raise InputError(f"case {number}, line {case[0].line}: {error}") from None
    return shot


def _integer(name: str, text: str) -> int:
    if "\ufffd" in text or "\0" in text:
        raise broken_rule(name, text, "cannot be decoded; name the text's encoding with --encoding")
    if not _INTEGER.fullmatch(text):
        raise broken_rule(name, text, "must be an integer of at most 30 digits")
    return int(text)
