import numpy as np
import pytest
from matplotlib.figure import Figure

import carambola
from carambola import InputError, judge, plot
from tests import oracle


@pytest.fixture
def ax():
    return Figure().add_subplot()


def cells_labelled(ax, label):
    [line] = (line for line in ax.lines if line.get_label().startswith(label))
    return [(x, y) for y, x in line.get_xydata().tolist()]


@pytest.mark.parametrize("cushions", [0, 3, 7, 2 * 10**9])
def test_a_trace_equals_the_judge(cushions):
    for n, m, *cells in oracle.all_shots(9):
        shot = n, m, tuple(cells[:2]), tuple(cells[2:])
        trace, played = carambola.trace(*shot, cushions=cushions), judge.play(*shot, cushions)
        assert (trace.outcome, list(trace.cushion_points), trace.steps, trace.end) == played[:4]


def test_a_huge_board_has_a_trace_and_a_picture_but_no_text(ax):
    shot = (10**9, 7 * 10**8, 0, 0, 5, 6)
    trace = carambola.trace(*shot[:2], shot[2:4], shot[4:])
    assert (trace.outcome, trace.cushions, trace.steps, *trace.end) == oracle.leg_by_leg(shot)
    assert "cushion_limit" in repr(trace)
    assert trace._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="text can show 10,000,000"):
        str(trace)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: carambola.trace(4, 6, (0, 1), (1, 1)), "white_y = 1"),
        (lambda: carambola.trace(4, 6, 0, (1, 1)), "must be a pair"),
        (lambda: carambola.trace(3, 10**9, (0, 0), (1, 2), cushions=10**9), "lists at most"),
        (lambda: plot.shot(carambola.trace(3, 999, (0, 0), (1, 2), cushions=300)), "at most 200"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("cushions", [3, 6])
def test_a_shot_shows_its_cushions_and_the_reds_that_score(ax, cushions):
    trace = carambola.trace(12, 17, (11, 0), (5, 10), cushions=cushions)
    assert plot.shot(trace, ax) is ax
    scoring = carambola.find_carambolas(n=12, m=17, cushions=cushions)
    scoring = scoring.query("white_x == 11 and white_y == 0")
    assert cells_labelled(ax, "reds") == list(zip(scoring.red_x, scoring.red_y, strict=True))
    numbered = {text.get_text(): text.get_position()[::-1] for text in ax.texts}
    assert numbered == {str(i): point for i, point in enumerate(trace.cushion_points, 1)}
    assert ax.yaxis_inverted()


def test_unfolded_a_scoring_line_is_straight_and_ends_on_an_image_of_the_red(ax):
    for n, m, *cells, steps in carambola.find_carambolas(n=5, m=7).to_numpy().tolist():
        ax.clear()
        plot.unfolded(carambola.trace(n, m, cells[:2], cells[2:]), ax)
        line = ax.lines[1].get_xydata()[:, ::-1]
        assert np.array_equal(*abs(line - cells[:2]).T)
        assert abs(line[-1] - cells[:2]).max() == steps
        assert tuple(line[-1]) in cells_labelled(ax, "images")


def test_the_map_shows_each_board_with_the_barren_ones_grey(ax, tmp_path):
    report = carambola.sweep(tmp_path, 30, m=range(4, 50, 3), tables="boards")
    [image] = plot.board_map(report, ax).images
    counts = report.boards().pivot(index="n", columns="m", values="carambola").to_numpy()
    grey = (image.to_rgba(image.get_array())[..., :3] == 0.75).all(axis=2)
    assert np.array_equal(grey, counts == 0)
    assert np.array_equal(image.get_array()[~grey], counts[~grey])
    assert image.get_extent() == [2.5, 50.5, 30.5, 2.5]


def test_a_large_map_loses_no_barren_line(ax, tmp_path):
    report = carambola.sweep(tmp_path, 1502, tables="boards")
    blocks = report.boards().carambola.to_numpy().reshape(500, 3, 500, 3)
    expected = np.where((blocks == 0).any(axis=(1, 3)), -1, blocks.mean(axis=(1, 3)))
    assert np.allclose(plot.board_map(report, ax).images[0].get_array(), expected)


def test_the_counts_collapse_onto_one_broken_line(ax, tmp_path):
    dots = plot.aspect_ratio(carambola.sweep(tmp_path, 100), ax).collections[0]
    ratio, share = dots.get_offsets().T
    line = np.interp(ratio, [1, 1.5, 2, 3, 4], [0, 1, 1, 0, 1])
    assert len(ratio) > 1000
    assert (abs(share - line) <= 1 / dots.get_array() + 1e-9).all()


@pytest.mark.parametrize(("name", "signature"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml")])
def test_commands_save_pictures(cli, tmp_path, name, signature):
    carambola.sweep(tmp_path / "report", 4, n=3)
    shot = ["show", 4, 6, 0, 0, 1, 3]
    for command in (shot, [*shot, "--unfolded"], ["plot", tmp_path / "report"]):
        assert cli(*command, "-o", tmp_path / name).code == 0
        assert (tmp_path / name).read_bytes().startswith(signature)
        (tmp_path / name).unlink()
    assert cli(*shot, "-o", tmp_path / "a.doc").code == 2
    assert cli(*shot, "-o", tmp_path / "nowhere" / name).code == 2


@pytest.mark.parametrize("unfolded", [False, True])
def test_the_command_draws_the_view_that_is_asked_for(cli, tmp_path, unfolded):
    cli("show", 4, 6, 0, 0, 1, 3, "-o", tmp_path / "a.svg", *["--unfolded"] * unfolded)
    assert ("Unfolded: carambola" in (tmp_path / "a.svg").read_text()) == unfolded
