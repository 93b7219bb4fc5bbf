"""Wording that several outputs share."""

from collections.abc import Iterable, Mapping, Sequence

_LARGEST_TEXT_SIDE = 80


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(lines: Mapping[str, str]) -> str:
    width = max(map(len, lines))
    return "\n".join(f"{label:<{width}}  {value}" for label, value in lines.items())


def format_points(points: Iterable[tuple[int, int]]) -> str:
    """Cells as the exercise prints them."""
    return "".join(f"({x},{y})" for x, y in points)


def show_command(shot: Sequence[int], cushions: int) -> str:
    """The command that prints a shot, or draws it if its board would not fit in a terminal."""
    words = ["carambola", "show", *map(str, shot)]
    if cushions != 3:
        words += ["--cushions", str(cushions)]
    if max(shot) > _LARGEST_TEXT_SIDE:
        words += ["-o", "shot.png"]
    return " ".join(words)
