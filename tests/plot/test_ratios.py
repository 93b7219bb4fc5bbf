"""Where `aspect_ratio` puts a table's dots, and how it draws them."""

import numpy as np
import pytest
from matplotlib import style
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

import carambola
from carambola import plot
from tests.plot.test_maps import pixels_inside


def dots_of(ax):
    return {tuple(dot) for dots in ax.collections for dot in dots.get_offsets().tolist()}


def arrowhead_of(ax):
    return [line.get_xdata()[0] for line in ax.lines]


@pytest.mark.parametrize(
    ("m", "attrs", "arrowhead"),
    [
        (range(60, 100), {}, [5.9]),
        (range(60, 100), {"cushions": 3}, [5.9]),
        ([13, 60, 70], {}, [5.9]),
        ([42, 47, 56, 70], {}, [4.1]),
        ([42, 47, 56, 70], {"cushions": "wanted"}, [4.1]),
        ([42, 47, 56, 70], {"cushions": 3}, [5.5]),
        ([42, 47], {"cushions": 3}, []),
    ],
)
def test_the_arrowhead_stands_on_a_board_of_the_table(ax, m, attrs, arrowhead):
    boards = carambola.summarize_boards(n=11, m=m)
    boards.attrs = attrs
    assert arrowhead_of(plot.aspect_ratio(boards, ax)) == arrowhead
    assert {ratio for ratio, _ in dots_of(ax)} == {min([(side - 1) / 10, *arrowhead]) for side in m}


@pytest.mark.slow
@pytest.mark.parametrize("cushions", [0, 2, 3, 8])
def test_every_dot_of_a_few_random_boards_is_one_of_them(cushions):
    random = np.random.default_rng(cushions)
    for _ in range(10):
        sides = {"n": random.integers(3, 30, 4), "m": random.integers(30, 200, 4)}
        boards = carambola.summarize_boards(boards=sides, cushions=cushions)
        boards.attrs = {}
        shares = (boards.carambola > 0) * (boards.carambola / 4 + 1) / (boards.n - 1)
        true = set(zip((boards.m - 1) / (boards.n - 1), shares, strict=True))
        ax = plot.aspect_ratio(boards, Figure().add_subplot())
        assert dots_of(ax) | {(ratio, 1) for ratio in arrowhead_of(ax)} <= true


@pytest.mark.parametrize("colours", [{}, {"column": "n"}, {"color": "red"}, {"label": "mine"}])
@pytest.mark.parametrize(
    "options",
    [
        {"marker": "x"},
        {"marker": None},
        {"facecolors": "none"},
        {"fc": "none", "marker": "s"},
        {"marker": "+", "lw": 1},
    ],
)
def test_dots_show_with_any_marker(ax, colours, options):
    boards = carambola.summarize_boards(n=11, m=[13, 14, 24])
    plot.aspect_ratio(boards, ax, **colours, **options)
    assert pixels_inside(ax).min() < 0.7


@pytest.mark.filterwarnings("error")
def test_hollow_dots_keep_the_colours_of_their_values(ax):
    boards = carambola.summarize_boards(n=11, m=[13, 14, 24])
    [dots] = plot.aspect_ratio(boards, ax, column="m", facecolors="none").collections
    ax.figure.draw_without_rendering()
    assert len(dots.get_facecolor()) == 0
    assert np.array_equal(dots.get_edgecolor(), dots.to_rgba(np.array([13, 14, 24])))


def test_hollow_dots_may_have_an_edge_of_their_own(ax):
    options = {"label": "mine", "facecolors": "none", "edgecolors": "red"}
    [dots] = plot.aspect_ratio(carambola.summarize_boards(9), ax, **options).collections
    assert (len(dots.get_facecolor()), tuple(dots.get_edgecolor()[0])) == (0, to_rgba("red"))
    assert dots.get_linewidth()[0] > 0


def test_the_grey_dots_have_the_size_and_marker_of_the_others(ax):
    plot.aspect_ratio(carambola.summarize_boards(9), ax, s=40, marker="x")
    coloured, grey = ax.collections
    assert (grey.get_sizes()[0], grey.get_linewidth()[0] > 0) == (40, True)
    assert np.array_equal(grey.get_paths()[0].vertices, coloured.get_paths()[0].vertices)


@pytest.mark.parametrize("m", [range(11, 21), range(60, 100)])
def test_a_narrow_range_of_ratios_has_several_ticks(ax, m):
    left, right = plot.aspect_ratio(carambola.summarize_boards(n=11, m=m), ax).get_xlim()
    assert sum(left <= tick <= right for tick in ax.get_xticks()) >= 3


def test_a_column_is_not_coloured_by_a_styles_own_map():
    with style.context({"image.cmap": "Greys"}):
        ax = plot.aspect_ratio(carambola.summarize_boards(9), Figure().add_subplot(), column="n")
    assert ax.collections[0].cmap.name == "viridis"


def test_no_carambola_shows_on_a_grey_background(ax):
    ax.set_facecolor("0.75")
    [colour] = plot.aspect_ratio(carambola.summarize_boards(9), ax).collections[1].get_facecolor()
    assert np.linalg.norm(colour - to_rgba("0.75")) > 0.24


def test_the_advice_for_a_colour_by_row_names_no_column_that_the_table_lacks(ax):
    boards = carambola.summarize_boards(9)
    with pytest.raises(carambola.InputError, match='in the table, and give column="its name"'):
        plot.aspect_ratio(boards, ax, c=boards.n)
