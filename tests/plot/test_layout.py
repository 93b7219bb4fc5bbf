"""No text is clipped or overlaps at the widths of a paper's column and page."""

import io
from itertools import combinations

import pytest
from matplotlib.figure import Figure

import carambola
from carambola import plot


def shot():
    return carambola.trace(9, 14, (0, 0), (3, 7))


def several_cushions(ax):
    for cushions in (3, 4):
        boards = carambola.summarize_boards(30, cushions=cushions)
        plot.aspect_ratio(boards, ax, label=f"{cushions} cushions")


def large_values(ax):
    boards = carambola.summarize_boards(n=range(3, 3000, 50), m=range(3, 3000, 50))
    plot.board_map(
        boards.rename(columns={"shots": "shots on a board"}), ax, column="shots on a board"
    )


PICTURES = {
    "shot": lambda ax: plot.shot(shot(), ax),
    "unfolded": lambda ax: plot.unfolded(shot(), ax),
    "board": lambda ax: plot.board(9, 14, ax),
    "board_map": large_values,
    "red_map": lambda ax: plot.red_map(carambola.summarize_reds(100), ax),
    "aspect_ratio": lambda ax: plot.aspect_ratio(carambola.summarize_boards(40), ax),
    "several": several_cushions,
}


def parts_of(ax):
    """The frame, the legend and every visible text around them, and the same for a colour bar."""
    parts = [ax, *(text for text in (ax.title, ax.xaxis.label, ax.yaxis.label) if text.get_text())]
    for axis in (ax.xaxis, ax.yaxis):
        low, high = sorted(axis.get_view_interval())
        parts += [axis.offsetText] if axis.offsetText.get_text() else []
        labels = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
        parts += [label for tick, label in labels if low <= tick <= high]
    parts += [ax.get_legend()] if ax.get_legend() else []
    return parts + [part for bar in ax.child_axes for part in parts_of(bar)]


def faults(figure):
    figure.draw_without_rendering()
    boxes = {part: part.get_window_extent() for ax in figure.axes for part in parts_of(ax)}
    inside = figure.bbox.padded(0.5).contains
    clipped = [part for part, box in boxes.items() if not (inside(*box.min) and inside(*box.max))]
    return clipped + [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]


@pytest.mark.slow
@pytest.mark.parametrize("picture", PICTURES)
@pytest.mark.parametrize(
    ("size", "abreast", "layout"),
    [
        ((3.5, 2), 2, None),
        pytest.param((3.5, 2.6), 1, None, marks=pytest.mark.slow),
        pytest.param((7, 3), 2, "constrained", marks=pytest.mark.slow),
        pytest.param((7, 5), 1, "tight", marks=pytest.mark.slow),
    ],
)
def test_nothing_is_clipped_or_overlaps(picture, size, abreast, layout):
    figure = Figure(size, layout=layout)
    for ax in figure.subplots(1, abreast, squeeze=False).flat:
        PICTURES[picture](ax)
    assert faults(figure) == []
    assert all(ax.bbox.width > 0.2 * figure.bbox.width / abreast for ax in figure.axes)


@pytest.mark.slow
def test_square_maps_that_just_fit_side_by_side_stay_apart():
    figure = Figure((7, 3), layout="constrained")
    for ax in figure.subplots(1, 2):
        plot.board_map(carambola.summarize_boards(600), ax)
    assert faults(figure) == []


@pytest.mark.slow
def test_pictures_keep_clear_of_each_other_and_of_plain_axes_in_a_grid():
    figure = Figure()
    axes = figure.subplots(2, 2).ravel()
    for picture, ax in zip(("red_map", "shot", "board"), axes[[0, 2, 3]], strict=True):
        PICTURES[picture](ax)
    assert faults(figure) == []


def test_a_tight_layout_keeps_small_pictures_apart():
    figure = Figure((3.5, 2), layout="tight")
    for picture, ax in zip(("board_map", "shot"), figure.subplots(1, 2), strict=True):
        PICTURES[picture](ax)
    assert faults(figure) == []


@pytest.mark.slow
def test_a_constrained_layout_gives_two_maps_the_whole_width():
    figure = Figure((3.5, 2), layout="constrained")
    left, right = (PICTURES["red_map"](ax) for ax in figure.subplots(1, 2))
    figure.savefig(io.BytesIO(), format="png")
    assert left.bbox.width == pytest.approx(right.bbox.width, abs=2)
    assert left.bbox.width > 0.9 * left.get_position(original=True).width * figure.bbox.width


def test_a_long_column_name_wraps_beside_its_bar():
    figure, name = Figure((3.5, 2.6)), "carambolas with four cushions, less those with three"
    plot.board_map({"n": [3, 4], "m": [3, 4], name: [1, 2]}, figure.subplots(), column=name)
    assert faults(figure) == []


def test_marks_shrink_with_the_text():
    large, small = (PICTURES["shot"](Figure(size).subplots()) for size in ((7, 5), (1.75, 2)))
    assert small.title.get_fontsize() == pytest.approx(0.7 * large.title.get_fontsize())
    assert small.lines[-1].get_markersize() == pytest.approx(0.7 * large.lines[-1].get_markersize())


def test_a_sliver_of_a_map_has_no_crowded_ticks():
    figure = Figure((3.5, 2.6))
    plot.board_map(carambola.summarize_boards(n=range(3, 13), m=range(3, 100)), figure.subplots())
    assert faults(figure) == []


def test_axes_that_the_caller_placed_stay_there():
    ax = Figure().add_axes((0.1, 0.1, 0.8, 0.8))
    PICTURES["aspect_ratio"](ax)
    assert ax.get_position().bounds == pytest.approx((0.1, 0.1, 0.8, 0.8))
