"""Wording that several outputs share."""

from collections.abc import Iterable, Mapping


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(lines: Mapping[str, str]) -> str:
    width = max(map(len, lines))
    return "\n".join(f"{label:<{width}}  {value}" for label, value in lines.items())


def format_points(points: Iterable[tuple[int, int]]) -> str:
    """Cells as the exercise prints them."""
    return "".join(f"({x},{y})" for x, y in points)


def headline(outcome: str, cushions: int, steps: int) -> str:
    return f"{outcome} after {plural(cushions, 'cushion')}, {plural(steps, 'step')}"
