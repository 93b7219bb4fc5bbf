"""The exercise's text format: six integers a case in, cushions, verdict and board out."""

import re
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple, TextIO

from carambola import judge
from carambola._base.errors import InputError, broken_rule
from carambola._base.rules import SHOT_COLUMNS, check_shot, check_text_board, checked_cushions
from carambola._base.text import format_points

_INTEGER = re.compile(r"[+-]?[0-9]{1,30}")
_CHUNK_CHARS = 2**16


class _Word(NamedTuple):
    line: int
    text: str


def answers(source: TextIO, cushions: int) -> Iterator[tuple[list[int], str]]:
    """Each case and its answer, as soon as it is read."""
    cushions = checked_cushions(cushions)
    words = _words(source)
    for number in count(1):
        case = list(islice(words, len(SHOT_COLUMNS)))
        if not case:
            return
        n, m, white_x, white_y, red_x, red_y = shot = _checked_case(number, case)
        played = judge.play(n, m, (white_x, white_y), (red_x, red_y), cushions)
        verdict = "si" if played.outcome == "carambola" else "no"
        yield shot, f"{format_points(played.cushion_points)}: {verdict}\n{played.board}\n\n"


def format_case(shot: list[int]) -> str:
    return "{} {}\n{} {} {} {}\n".format(*shot)


def _words(source: TextIO) -> Iterator[_Word]:
    """Reads long lines in chunks, since a whole file may be on one."""
    line, unfinished = 1, ""
    chunk = source.readline(_CHUNK_CHARS).removeprefix("\ufeff")
    while chunk:
        words = (unfinished + chunk).split()
        unfinished = "" if chunk[-1].isspace() else words.pop()[:_CHUNK_CHARS]
        yield from (_Word(line, word) for word in words)
        line += chunk.endswith("\n")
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
        line, joint = (words[error.column].line, ",") if error.column else (case[0].line, ":")
        raise InputError(f"case {number}, line {line}{joint} {error}") from None
    return shot


def _integer(name: str, text: str) -> int:
    if "\ufffd" in text or "\0" in text:
        raise broken_rule(name, text, "cannot be decoded; name the text's encoding with --encoding")
    if not _INTEGER.fullmatch(text):
        raise broken_rule(name, text, "must be an integer of at most 30 digits")
    return int(text)
