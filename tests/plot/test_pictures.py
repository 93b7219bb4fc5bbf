import numpy as np
import pytest

import carambola
from carambola import InputError, plot
from tests import oracle


def cells_labelled(ax, label):
    [line] = (line for line in ax.lines if line.get_label().startswith(label))
    return [(x, y) for y, x in line.get_xydata().tolist()]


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
        (lambda: plot.shot(oracle.shots_table(3).iloc[0]), "not Series; .* carambola.trace"),
        (lambda: plot.unfolded((7, 10, 0, 0, 4, 2)), "carambola.trace"),
        (lambda: plot.board(2, 9), "n = 2"),
        (lambda: plot.board(9, 9, cushions=201), "from 0 to 200"),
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


@pytest.mark.slow
def test_unfolded_a_scoring_line_is_straight_and_ends_on_an_image_of_the_red(ax):
    for n, m, *cells, steps in carambola.find_carambolas(n=5, m=7).to_numpy().tolist():
        ax.clear()
        plot.unfolded(carambola.trace(n, m, cells[:2], cells[2:]), ax)
        line = ax.lines[1].get_xydata()[:, ::-1]
        assert cells_labelled(ax, "hit") == [tuple(line[-1])]
        assert np.array_equal(*abs(line - cells[:2]).T)
        assert abs(line[-1] - cells[:2]).max() == steps
        assert tuple(line[-1]) in cells_labelled(ax, "images")


def test_unfolded_a_long_board_is_cut_to_the_line_and_the_red(ax):
    plot.unfolded(carambola.trace(4, 900, (0, 0), (1, 2)), ax)
    assert 12 < ax.get_ylim()[0] < 13 and 12 < ax.get_xlim()[1] < 25


def test_a_missed_red_is_not_marked_as_hit(ax):
    plot.unfolded(carambola.trace(7, 10, (0, 0), (1, 2)), ax)
    assert ax.get_legend_handles_labels()[1] == ["images", "white", "red"]


@pytest.mark.slow
@pytest.mark.parametrize("cushions", [0, 3, 6])
def test_a_text_board_marks_each_red_with_the_corner_that_it_scores_from(cli, cushions):
    scoring = oracle.carambolas_of(oracle.shots_table(10, cushions))
    for (n, m), shots in scoring.groupby(["n", "m"]):
        expected = {}
        for _, _, white_x, white_y, *red, _ in shots.to_numpy().tolist():
            corner = str(1 + 2 * (white_x > 0) + (white_y > 0))
            expected[*red] = "*" if tuple(red) in expected else corner
        headline, *rows = cli("show", n, m, "--cushions", cushions).out.splitlines()
        inside = {(x, y): rows[x][y] for x in range(1, n - 1) for y in range(1, m - 1)}
        assert {cell: mark for cell, mark in inside.items() if mark != "."} == expected
        assert f": {len(shots)} carambolas" in headline
        assert rows[-1].startswith("*") == ("*" in expected.values())


def test_a_board_shows_each_corners_reds_in_their_cells(ax):
    plot.board(12, 17, ax, cushions=5)
    shots = carambola.find_carambolas(n=12, m=17, cushions=5).groupby(["white_x", "white_y"])
    for (white, scoring), ball, reds in zip(shots, ax.lines[::2], ax.lines[1::2], strict=True):
        assert (tuple(ball.get_xydata()[0, ::-1]), ball.get_color()) == (white, reds.get_color())
        assert np.array_equal(reds.get_xydata().round(), scoring[["red_y", "red_x"]])
    assert [len(rules.get_segments()) for rules in ax.collections] == [13, 18]


def test_a_huge_board_shows_its_runs_as_lines(ax):
    plot.board(10**6, 700_000, ax)
    runs = carambola.find_runs(n=10**6, m=700_000)
    for run, line in zip(runs.itertuples(), ax.lines[1:3], strict=True):
        ends = [[run.red_y + i * run.dy, run.red_x + i * run.dx] for i in (0, run.length - 1)]
        assert line.get_xydata().tolist() == ends
    assert not ax.collections


@pytest.mark.parametrize("arguments", ["7 10 0", "7 10 0 0 4", "7 10 --unfolded -o a.png"])
def test_show_refuses_half_a_ball(cli, arguments):
    assert cli("show", *arguments.split()).code == 2


@pytest.mark.slow
def test_commands_save_pictures(cli, tmp_path):
    name = "a.PNG"
    carambola.sweep(tmp_path / "report", 4, n=3)
    shot = ["show", 4, 6, 0, 0, 1, 3]
    for command in (shot[:3], shot[:5], shot, [*shot, "--unfolded"], ["plot", tmp_path / "report"]):
        assert cli(*command, "-o", tmp_path / name).code == 0
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")
        (tmp_path / name).unlink()
    assert cli(*shot, "-o", tmp_path / "a.doc").code == 2
    assert cli(*shot, "-o", tmp_path / "nowhere" / name).code == 2


@pytest.mark.parametrize("unfolded", [False, True])
def test_the_command_draws_the_view_that_is_asked_for(cli, tmp_path, unfolded):
    cli("show", 4, 6, 0, 0, 1, 3, "-o", tmp_path / "a.svg", *["--unfolded"] * unfolded)
    assert ("Unfolded: carambola" in (tmp_path / "a.svg").read_text()) == unfolded


def test_a_commands_pdf_has_truetype_fonts(cli, tmp_path):
    cli("show", 7, 10, "-o", tmp_path / "a.pdf")
    written = (tmp_path / "a.pdf").read_bytes()
    assert (b"/FontFile2" in written, b"/Type3" in written) == (True, False)
