"""No text is clipped or overlaps in a figure of ours, and a caller's layout is left alone."""

from itertools import combinations

import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import carambola
from carambola import plot


def shot():
    return carambola.trace(9, 14, (0, 0), (3, 7))


def several_cushions(ax):
    for cushions in (3, 4):
        boards = carambola.summarize_boards(30, cushions=cushions)
        ax = plot.aspect_ratio(boards, ax, label=f"{cushions} cushions")
    return ax


def large_values(ax):
    boards = carambola.summarize_boards(n=range(3, 3000, 50), m=range(3, 3000, 50))
    return plot.board_map(
        boards.rename(columns={"shots": "shots on a board"}), ax, column="shots on a board"
    )


PICTURES = {
    "shot": lambda ax: plot.shot(shot(), ax),
    "long title": lambda ax: plot.shot(carambola.trace(10**9, 7 * 10**8, (0, 0), (5, 6)), ax),
    "unfolded": lambda ax: plot.unfolded(shot(), ax),
    "board": lambda ax: plot.board(9, 14, ax),
    "board_map": large_values,
    "red_map": lambda ax: plot.red_map(carambola.summarize_reds(100), ax),
    "aspect_ratio": lambda ax: plot.aspect_ratio(carambola.summarize_boards(40), ax),
    "several": several_cushions,
}


def parts_of(ax):
    """The frame, the legend and every visible text around them."""
    parts = [ax, *(text for text in (ax.title, ax.xaxis.label, ax.yaxis.label) if text.get_text())]
    for axis in (ax.xaxis, ax.yaxis):
        low, high = sorted(axis.get_view_interval())
        parts += [axis.offsetText] if axis.offsetText.get_text() else []
        labels = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
        parts += [label for tick, label in labels if low <= tick <= high]
    return [*parts, ax.get_legend()] if ax.get_legend() else parts


def faults(figure):
    figure.draw_without_rendering()
    boxes = {part: part.get_window_extent() for ax in figure.axes for part in parts_of(ax)}
    inside = figure.bbox.padded(0.5).contains
    clipped = [part for part, box in boxes.items() if not (inside(*box.min) and inside(*box.max))]
    return clipped + [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]


@pytest.mark.parametrize("picture", PICTURES)
def test_nothing_is_clipped_or_overlaps(picture):
    figure = PICTURES[picture](None).figure
    pyplot.close(figure)
    assert faults(figure) == []


@pytest.mark.parametrize("picture", ["board_map", "red_map", "aspect_ratio"])
def test_a_map_fits_a_journals_column(picture):
    with pyplot.rc_context({"font.size": 11}):
        figure = Figure((3.3, 2.5), layout="compressed")
        PICTURES[picture](figure.add_subplot())
        assert faults(figure) == []


def test_on_the_callers_axes_we_only_draw():
    figure = Figure()
    ax = figure.add_subplot()
    place = ax.get_position(original=True).bounds
    PICTURES["shot"](ax)
    figure.draw_without_rendering()
    assert (figure.get_layout_engine(), ax.get_position(original=True).bounds) == (None, place)
