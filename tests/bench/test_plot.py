from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib import style
from matplotlib.container import BarContainer
from matplotlib.figure import Figure

from carambola import InputError, plot
from tests.plot.test_layout import faults

SPEEDS = {
    "carambola": 3e8,
    "NumPy": 4e7,
    "Numba stepper": 2e6,
    "_experiments/$fast$/kernel.py:play": 9e6,
}


def run(sizes=(1000,), workers=(1,), speeds=SPEEDS, cpu="Some 8-Core Processor @ 2.60GHz"):
    rows = pd.DataFrame(product(speeds, sizes, workers), columns=["kernel", "shots", "workers"])
    speed = rows.kernel.map(speeds) * rows.workers
    rows = rows.assign(shots_per_second=speed, slowest=speed / 2, fastest=speed * 1.25)
    rows = rows.assign(shots_asked=rows.shots, columns=5)
    return rows.assign(max_size=1000, cushions=3, version="0.2.0", cpu=cpu)


def drawn(table):
    return plot.ranking(table, Figure().add_subplot())


def bars(ax):
    return [container for container in ax.containers if isinstance(container, BarContainer)]


def texts(labels):
    return [label.get_text() for label in labels]


def test_one_size_gives_bars_with_whiskers_and_leaves_out_a_faulty_kernel():
    ax = drawn(run(workers=(1, 2), speeds={"slow": 4.0, "wrong": np.nan, "fast": 8.0}))
    assert texts(ax.get_yticklabels()) == ["fast", "slow"]
    assert texts(ax.get_legend().texts) == ["1 thread", "2 threads"]
    assert [group.datavalues.tolist() for group in bars(ax)] == [[8, 4], [16, 8]]
    assert [round(bar.get_center()[1]) for bar in bars(ax)[1]] == [0, 1]
    whiskers = bars(ax)[0].errorbar.lines[2][0].get_segments()
    assert [ends[:, 0].tolist() for ends in whiskers] == [[4, 10], [2, 5]]
    assert (ax.get_xscale(), ax.get_xlim()[0]) == ("linear", 0)
    assert texts(ax.texts) == ["8", "4", "16", "8"]


def test_a_kernel_that_returns_fewer_columns_says_so():
    ax = drawn(run(speeds={"a": 212_345_678, "b": 4e6}).assign(columns=[1, 5]))
    assert texts(ax.get_yticklabels()) == ["a (1\xa0of\xa05\xa0columns)", "b"]
    assert texts(ax.texts) == ["212M", "4M"]


@pytest.mark.parametrize("sizes", [(10,), (10, 100)])
def test_whiskers_and_our_line_can_be_seen_on_a_dark_background(sizes):
    with style.context("dark_background"):
        ax = drawn(run(sizes, speeds={"carambola": 4.0}))
    assert ax.collections[0].get_color().tolist() == [[1, 1, 1, 1]]


def test_several_sizes_give_a_line_for_each_kernel_and_number_of_threads():
    ax = drawn(run(sizes=(100, 10), workers=(1, 2), speeds={"_mine": 4.0}))
    lines = [container.lines[0] for container in ax.containers]
    assert [line.get_xydata().tolist() for line in lines] == [
        [[10, 4], [100, 4]],
        [[10, 8], [100, 8]],
    ]
    assert lines[0].get_linestyle() != lines[1].get_linestyle()
    assert texts(ax.get_legend().texts) == [" _mine", "2 threads", "1 thread"]


def test_sizes_cut_to_about_the_same_make_one_point():
    table = run(sizes=(1234, 436_444, 436_292), speeds={"stepper": 4.0})
    ax = drawn(table.assign(shots_asked=[1234, 10**6, 10**7]))
    assert ax.containers[0].lines[0].get_xdata().tolist() == [1234, 440_000]


def test_repeats_are_pooled_and_other_machines_are_drawn_apart():
    runs = [
        run(speeds={"a": speed}, cpu=cpu) for speed, cpu in zip((1, 2, 9, 5), "XXXY", strict=True)
    ]
    ax = drawn(pd.concat(runs))
    assert texts(ax.get_yticklabels()) == ["a, Y", "a, X"]
    assert ax.get_title() == "1,000 shots, sides to 1,000, 3 cushions"
    assert bars(ax)[0].datavalues.tolist() == [5, 2]


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(10**7,), (10**4, 10**6, 10**7)])
def test_nothing_is_clipped_or_overlaps(sizes):
    figure = Figure(layout="compressed")
    plot.ranking(run(sizes, (1, 2)), figure.add_subplot())
    assert faults(figure) == []


def test_a_table_with_nothing_to_draw_is_refused():
    with pytest.raises(InputError, match="nothing to draw"):
        drawn(run(speeds={"wrong": np.nan}))
    with pytest.raises(InputError, match="missing column slowest"):
        drawn(run().drop(columns="slowest"))
