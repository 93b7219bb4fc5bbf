from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from matplotlib import style
from matplotlib.backend_bases import MouseEvent, NavigationToolbar2
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import Normalize, to_rgba
from matplotlib.figure import Figure

import carambola
from carambola import InputError, plot

GREY, BLANK = to_rgba("0.75"), to_rgba("white")


def values_of(ax):
    return ax.images[0].get_array().filled(np.nan)


def grey_of(ax):
    """How much of each cell's colour the grey hides."""
    return ax.images[1].to_rgba(ax.images[1].get_array())[..., 3]


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().texts]


def colours_seen(ax, cells):
    """The pixels in the middle of these cells."""
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    across, up = ax.transData.transform([cell[::-1] for cell in cells]).astype(int).T
    return np.asarray(canvas.buffer_rgba())[::-1][up, across] / 255


def row_of_boards(values):
    return {"n": 3, "m": range(3, 3 + len(values)), "value": values}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.board_map("report"), "not str"),
        (lambda: plot.board_map(carambola.summarize_boards(2)), "no rows"),
        (lambda: plot.board_map({"n": [5, 2], "m": 5, "carambola": 0}), "row 1, n = 2"),
        (lambda: plot.board_map({"n": 5, "m": 2**62, "carambola": 0}), "must be at most"),
        (lambda: plot.aspect_ratio({"n": 5, "m": 9, "carambola": 16}), "cannot have 16"),
        (lambda: plot.red_map(carambola.summarize_boards(5)), "missing column red_x, red_y"),
        (lambda: plot.aspect_ratio({"n": 5, "m": 9, "carambola": 13}), "cannot have 13"),
        (lambda: plot.aspect_ratio({"n": 5, "m": 9, "carambola": -4}), "cannot have -4"),
        (lambda: plot.aspect_ratio({"n": 5, "m": 9, "carambola": np.nan}), "cannot have nan"),
        (lambda: plot.board_map(row_of_boards([1]), column="share"), "missing column share"),
        (lambda: plot.board_map(row_of_boards(["1"]), column="value"), "numbers .* not string"),
        (lambda: plot.board_map(row_of_boards([1j]), column="value"), "not complex"),
        (lambda: plot.board_map(row_of_boards([np.nan]), column="value"), "has no values"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.slow
@pytest.mark.parametrize(("size", "block"), [(12, 1), (1002, 2)])
def test_the_map_of_reds_shows_means_and_is_grey_where_none_scores(ax, size, block):
    reds = carambola.summarize_reds(size)
    cells = (size - 2) // block
    blocks = reds.carambola.to_numpy().reshape(cells, block, cells, block)
    plot.red_map(reds, ax)
    assert np.array_equal(values_of(ax), blocks.mean(axis=(1, 3)))
    assert np.allclose(grey_of(ax), (blocks == 0).mean(axis=(1, 3)), atol=0.005)
    assert list(ax.images[0].get_extent()) == [0.5, size - 1.5, size - 1.5, 0.5]
    assert legend_of(ax) == ["none on these boards"]


@pytest.mark.parametrize("as_table", [False, True])
def test_the_map_shows_each_board_with_the_barren_ones_grey(ax, tmp_path, as_table):
    report = carambola.sweep(tmp_path, 30, m=range(4, 50, 3), tables="boards")
    plot.board_map(report.boards()[::-1] if as_table else report, ax)
    counts = report.boards().pivot(index="n", columns="m", values="carambola").to_numpy()
    assert np.array_equal(values_of(ax), counts)
    assert np.array_equal(grey_of(ax), counts == 0)
    assert list(ax.images[0].get_extent()) == [2.5, 50.5, 30.5, 2.5]


@pytest.mark.slow
def test_a_block_is_grey_in_proportion_to_its_barren_boards(ax, tmp_path):
    report = carambola.sweep(tmp_path, 1502, tables="boards")
    blocks = report.boards().carambola.to_numpy().reshape(500, 3, 500, 3)
    plot.board_map(report, ax)
    assert np.allclose(values_of(ax), blocks.mean(axis=(1, 3)))
    assert np.allclose(grey_of(ax), (blocks == 0).mean(axis=(1, 3)), atol=0.005)
    assert legend_of(ax) == ["no carambola"]


@pytest.mark.parametrize("column", ["early_hit", "n"])
def test_any_column_of_a_report_is_drawn_without_grey(ax, tmp_path, column):
    report = carambola.sweep(tmp_path, 12, tables="boards")
    plot.board_map(report, ax, column=column)
    assert np.array_equal(values_of(ax).ravel(), report.boards()[column])
    assert (len(ax.images), ax.get_legend()) == (1, None)
    assert ax.get_title() == f"{column} after 3 cushions"
    assert ax.images[0].colorbar.ax.get_ylabel() == column


@pytest.mark.slow
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([-1.5, 0, np.nan, np.inf, 2], [-1.5, 0, np.nan, np.nan, 2]),
        (pd.array([-1, None, 2], "Int8"), [-1, np.nan, 2]),
        (pd.array([0.5, None, 2], "double[pyarrow]"), [0.5, np.nan, 2]),
        ([True, False], [1, 0]),
        ([Decimal("0.25"), None, Decimal(1)], [0.25, np.nan, 1]),
    ],
)
def test_numbers_of_any_kind_span_the_colours(ax, values, expected):
    plot.board_map(row_of_boards(values), ax, column="value")
    assert np.array_equal(values_of(ax), [expected], equal_nan=True)
    assert ax.images[0].get_clim() == (np.nanmin(expected), np.nanmax(expected))


def test_a_blocks_mean_leaves_out_missing_and_infinite_values(ax):
    values = [1, np.inf, None, None, 2, 5, *[0] * 994]
    reds = pa.table({"red_x": [1] * 1000, "red_y": range(1, 1001), "value": values})
    plot.red_map(reds, ax, column="value")
    assert np.array_equal(values_of(ax)[0, :3], [1, np.nan, 3.5], equal_nan=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"norm": "log"}, {"vmin": 5}, {"cmap": "magma"}, {"origin": "lower"}]
)
def test_grey_blank_and_colour_stay_apart_and_in_place_with_any_options(ax, options):
    reds = {"red_x": [1, 1, 2], "red_y": [1, 2, 2], "carambola": [0, 4, 8]}
    image = plot.red_map(reds, ax, **options).images[0]
    seen = colours_seen(ax, [(1, 1), (2, 1), (1, 2), (2, 2)])
    assert np.allclose(seen, [GREY, BLANK, *image.to_rgba(np.array([4, 8]))], atol=0.01)
    assert image.get_cmap().name == options.get("cmap", "viridis")
    assert ax.yaxis_inverted() == ("origin" not in options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "limits", "pointed"),
    [
        ({}, (0, 8), "neither"),
        ({"vmax": 20}, (0, 20), "neither"),
        ({"vmax": 6}, (0, 6), "max"),
        ({"vmin": 5}, (5, 8), "min"),
        ({"norm": Normalize(5, 6)}, (5, 6), "both"),
    ],
)
def test_the_colour_bar_points_where_values_pass_its_limits(ax, options, limits, pointed):
    image = plot.board_map({"n": 7, "m": [8, 9], "carambola": [4, 8]}, ax, **options).images[0]
    assert (image.get_clim(), image.colorbar.extend) == (limits, pointed)


@pytest.mark.parametrize(
    ("low", "high"),
    [(0, 3e-11), (-1e-30, 2e-30), (0.5, 0.5 + 1e-9), (-0.3, 0.4), (4e10, 4e10 + 3e4), (0, 5e12)],
)
def test_every_label_is_the_value_of_its_tick(ax, low, high):
    boards = {"n": [10**9 - 30_000, 10**9], "m": [99_990, 100_000], "value": [low, high]}
    bar = plot.board_map(boards, ax, column="value").images[0].colorbar
    ax.figure.draw_without_rendering()
    spelling = str.maketrans({"\N{MINUS SIGN}": "-", "k": "e3", "M": "e6", "G": "e9", "T": "e12"})
    for axis in (bar.ax.yaxis, ax.xaxis, ax.yaxis):
        ticks, labels = axis.get_ticklocs(), [label.get_text() for label in axis.get_ticklabels()]
        read = [float(label.translate(spelling)) for label in labels]
        assert np.allclose(read, ticks, rtol=0, atol=np.ptp(ticks) / 10**5)
        assert max(map(len, labels)) < 14


def pixels_inside(ax, margin=3):
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    left, bottom, right, top = ax.get_window_extent().extents.astype(int)
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3] / 255
    return pixels[bottom + margin : top - margin, left + margin : right - margin]


@pytest.mark.parametrize("least", [0, 1], ids=["grey", "colour"])
def test_cells_that_share_a_pixel_are_averaged(least):
    x, y = np.mgrid[1:399, 1:399].reshape(2, -1)
    reds = {"red_x": x, "red_y": y, "carambola": np.where((x + y) % 2, 100, least)}
    ax = plot.red_map(reds, Figure((2.5, 2.5)).add_subplot(), colorbar=False)
    assert np.ptp(pixels_inside(ax), axis=(0, 1)).max() < 0.1
    assert ax.figure.axes == [ax]


@pytest.mark.parametrize("columns", [7, 500])
def test_cells_with_several_pixels_stay_sharp(ax, columns):
    x, y = np.mgrid[1:6, 1 : columns + 1].reshape(2, -1)
    plot.red_map({"red_x": x, "red_y": y, "value": x % 2}, ax, column="value")
    red = pixels_inside(ax)[..., 0]
    assert ((red > 0.35) & (red < 0.95)).mean() < 0.1  # Viridis runs from 0.27 to 0.99.


def test_every_board_of_a_sparse_list_shows(ax):
    sides = [10, 25, 63, 158, 398, 1000]
    boards = carambola.summarize_boards(n=sides, m=sides)
    image = plot.board_map(boards, ax).images[0]
    ax.spines[:].set_visible(False)
    expected = [image.to_rgba(count) if count else GREY for count in boards.carambola]
    assert np.allclose(colours_seen(ax, boards[["n", "m"]].to_numpy()), expected, atol=0.01)


def test_a_report_gives_the_map_of_its_reds(ax, tmp_path):
    report = carambola.sweep(tmp_path, 30, m=range(4, 50, 3), cushions=4, tables="runs")
    plot.red_map(report, ax)
    assert np.array_equal(values_of(ax).ravel(), report.reds().carambola)
    assert list(ax.images[0].get_extent()) == [0.5, 47.5, 28.5, 0.5]
    assert ax.get_title() == "Carambolas after 4 cushions"


def test_a_difference_of_counts_keeps_its_negative_colours(ax):
    plot.board_map({"n": 7, "m": [8, 9], "carambola": [-4, 8]}, ax)
    assert ax.images[0].get_clim() == (-4, 8)


def test_a_log_scale_does_not_point_at_zeros(ax):
    image = plot.board_map(row_of_boards([0, 1, 9]), ax, column="value", norm="log").images[0]
    assert (image.get_clim(), image.colorbar.extend) == ((1, 9), "neither")


def test_two_maps_share_a_scale_and_can_do_with_one_bar():
    left, right = Figure().subplots(1, 2)
    scale = Normalize(0, 100)
    plot.board_map(carambola.summarize_boards(10), left, norm=scale, colorbar=False)
    plot.board_map(carambola.summarize_boards(20), right, norm=scale)
    scale.vmax = 50
    assert left.images[0].get_clim() == right.images[0].colorbar.ax.get_ylim() == (0, 50)
    assert len(left.figure.axes) == 3


@pytest.mark.slow
@pytest.mark.parametrize("cushions", [0, 3, 8])
def test_a_table_gives_the_same_aspect_ratios_as_its_report(tmp_path, cushions):
    report = carambola.sweep(tmp_path, 60, cushions=cushions, tables="boards")
    ours, theirs = (
        plot.aspect_ratio(source, Figure().add_subplot()).collections[0].get_offsets()
        for source in (report, report.boards())
    )
    assert np.array_equal(ours, theirs)


def test_the_counts_collapse_onto_one_broken_line(ax, tmp_path):
    dots = plot.aspect_ratio(carambola.sweep(tmp_path, 100), ax).collections[0]
    ratio, share = dots.get_offsets().T
    line = np.interp(ratio, [1, 1.5, 2, 3, 4], [0, 1, 1, 0, 1])
    assert len(ratio) > 1000
    assert (abs(share - line) <= 1 / dots.get_array() + 1e-9).all()


@pytest.mark.parametrize("colours", [{}, {3: "red", 4: "blue"}])
def test_cushion_counts_share_one_axes_and_one_legend(ax, colours):
    for cushions in (3, 4):
        options = {"color": colours[cushions]} if colours else {}
        boards = carambola.summarize_boards(30, cushions=cushions)
        plot.aspect_ratio(boards, ax, label=f"{cushions} cushions", **options)
    assert legend_of(ax) == ["3 cushions", "4 cushions", "and longer"]
    drawn = [tuple(dots.get_facecolor()[0]) for dots in ax.collections]
    assert drawn == [to_rgba(colour) for colour in colours.values() or ("C0", "C1")]
    assert [dots.get_offsets()[:, 1].min() for dots in ax.collections] == [0, 0]
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[5, 1]], [[6, 1]]]
    assert ax.figure.axes == [ax]


def test_a_colour_alone_replaces_the_colour_bar(ax):
    [dots] = plot.aspect_ratio(carambola.summarize_boards(9), ax, color="red", s=30).collections
    assert (tuple(dots.get_facecolor()[0]), dots.get_sizes()[0]) == (to_rgba("red"), 30)
    assert ax.figure.axes == [ax]


def test_no_arrowhead_stands_for_boards_that_are_not_there(ax):
    plot.aspect_ratio(carambola.summarize_boards(6), ax, cmap="magma")
    assert legend_of(ax) == ["no carambola"]
    assert ax.collections[0].get_cmap().name == "magma"


@pytest.mark.parametrize("draw", [plot.board_map, plot.aspect_ratio])
def test_a_board_with_two_values_is_refused(ax, draw):
    tables = [carambola.summarize_boards(n=7, m=[7, 11], cushions=k) for k in (3, 5)]
    with pytest.raises(InputError, match="n = 7, m = 11 has two values of carambola, 16 and 8"):
        draw(pd.concat(tables), ax)


def test_an_equal_repeat_counts_once_in_a_block(ax):
    reds = {"red_x": 1, "red_y": [1, 2, 2, 999, 999], "value": [0, 6, 6, np.nan, np.nan]}
    assert values_of(plot.red_map(reds, ax, column="value"))[0, 0] == 3


def test_clim_sets_the_colours_limits(ax):
    boards = carambola.summarize_boards(60)
    assert plot.board_map(boards, ax, clim=(0, 50)).images[0].get_clim() == (0, 50)
    dots = plot.aspect_ratio(boards, Figure().add_subplot(), clim=(5, 20)).collections[0]
    assert dots.get_clim() == (5, 20)


def test_the_aspect_ratios_need_no_special_font_or_background():
    with style.context("dark_background"):
        ax = plot.aspect_ratio(carambola.summarize_boards(20), Figure().add_subplot())
    assert to_rgba(ax.lines[0].get_color()) == to_rgba("white")
    assert (ax.get_xlabel() + ax.get_ylabel()).isascii()


@pytest.mark.parametrize(
    ("draw", "table", "cell", "value"),
    [
        (plot.board_map, carambola.summarize_boards, (10, 7), 16),
        (plot.red_map, carambola.summarize_reds, (7, 1), 128),
    ],
)
def test_the_toolbar_reads_the_value_under_the_mouse(draw, table, cell, value):
    ax = draw(table(30))
    ax.figure.canvas.draw()
    event = MouseEvent("motion_notify_event", ax.figure.canvas, *ax.transData.transform(cell))
    *_, shown = NavigationToolbar2._mouse_event_to_message(event).splitlines()
    assert float(shown.strip("[]")) == value


@pytest.mark.parametrize("as_report", [False, True])
def test_each_dot_has_the_value_of_the_board_that_is_drawn(ax, tmp_path, as_report):
    report = carambola.sweep(tmp_path, n=range(21, 62, 20), m=range(61, 241), tables="boards")
    source = report if as_report else report.boards().sample(frac=1, random_state=0)
    dots = plot.aspect_ratio(source, ax, column="steps_to_corner").collections[0]
    boards = report.boards().eval("ratio = (m - 1) / (n - 1)").query("ratio < 5")
    pairs = zip(dots.get_offsets()[:, 0], dots.get_array(), strict=True)
    drawn = {(ratio, steps) for ratio, steps in pairs if ratio < 5}
    assert len(drawn) > 200
    assert drawn <= set(zip(boards.ratio, boards.steps_to_corner, strict=True))
    assert (1.5, 180) in drawn  # Of 61 by 91, and not of 41 by 61.
    assert dots.colorbar.ax.get_ylabel() == "steps_to_corner"


def test_a_board_with_no_value_does_not_hide_one_that_has_one(ax):
    boards = carambola.summarize_boards(boards={"n": [21, 41], "m": [21, 41], "v": [7, None]})
    assert plot.aspect_ratio(boards, ax, column="v").collections[0].get_array().tolist() == [7]
    with pytest.raises(InputError, match="column v has no values"):
        plot.aspect_ratio(boards[1:], ax, column="v")
    with pytest.raises(InputError, match="only one of"):
        plot.aspect_ratio(boards, ax, column="v", color="red")


@pytest.mark.parametrize("draw", [plot.aspect_ratio, plot.board_map])
@pytest.mark.parametrize(
    "options",
    [
        *({name: np.arange(5)} for name in ("c", "s", "linewidths")),
        *({name: ["red", "blue", "red"]} for name in ("c", "color", "edgecolors")),
        {"c": pd.Series([0.1, 0.2, 0.3])},
        {"c": "n"},
        {"s": np.ones((5, 1))},
        {"alpha": [0.1, 0.5]},
        {"s": "n", "data": {"n": [1, 2]}},
    ],
)
def test_an_option_with_a_value_for_each_row_is_refused(ax, draw, options):
    with pytest.raises(InputError, match="column="):
        draw(carambola.summarize_boards(n=7, m=range(8, 13)), ax, **options)


@pytest.mark.parametrize("name", ["c", "color"])
@pytest.mark.parametrize("colour", [(1, 0, 0), "red", [[1, 0, 0]], np.array([1.0, 0, 0, 1])])
def test_one_colour_is_one_value_even_for_three_dots(ax, name, colour):
    boards = carambola.summarize_boards(n=7, m=[9, 10, 11])
    [dots] = plot.aspect_ratio(boards, ax, **{name: colour}).collections
    assert dots.get_facecolor().tolist() == [[1, 0, 0, 1]]


@pytest.mark.parametrize("draw", [plot.board_map, plot.aspect_ratio])
@pytest.mark.parametrize("cmap", ["Greys", "gray", "bone", "coolwarm", "RdGy", "Blues", "turbo"])
def test_no_carambola_is_a_colour_that_the_scale_lacks(ax, draw, cmap):
    draw(carambola.summarize_boards(12), ax, cmap=cmap)
    if draw is plot.board_map:
        [colour], scale = colours_seen(ax, [(8, 8)]), ax.images[0].cmap
        in_legend = to_rgba(ax.get_legend().legend_handles[0].get_color())
    else:
        [colour], scale = ax.collections[1].get_facecolor(), ax.collections[0].cmap
        [in_legend] = ax.get_legend().legend_handles[0].get_facecolor()
    assert np.linalg.norm(scale(np.linspace(0, 1, 256)) - colour, axis=1).min() > 0.24
    assert np.allclose(in_legend, colour, atol=0.01)


def test_a_styles_colour_map_and_grid_do_not_spoil_a_map():
    with style.context("seaborn-v0_8-whitegrid"):
        ax = plot.board_map(carambola.summarize_boards(40), Figure().add_subplot())
        [none] = colours_seen(ax, [(20, 20)])
    assert np.ptp(none[:3]) > 0.5  # The style's scale is grey.
    assert not any(line.get_visible() for line in ax.get_xgridlines() + ax.get_ygridlines())


@pytest.mark.parametrize("options", [{"edgecolors": []}, {"edgecolors": "Face"}, {"data": None}])
def test_other_single_values_go_to_matplotlib(ax, options):
    plot.aspect_ratio(carambola.summarize_boards(9), ax, column="n", color=None, **options)
    assert ax.collections[0].get_array().max() == 9
