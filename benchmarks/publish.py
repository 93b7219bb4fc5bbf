"""Turn pytest-benchmark's JSON into the figures of docs/performance.md and of the README."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from carambola._bench.entrants import OURS

BEGIN, END = "<!-- make bench writes from here -->", "<!-- to here -->"
LIBRARIES = ("numba", "numpy", "pandas", "pyarrow", "duckdb", "polars")
PLOTTED = ("sweep", "sweep runs", "simulate")
HEADLINES = {
    "sweep": "Sweep to size {size:,}, a row for each carambola",
    "sweep runs": "Sweep to size {size:,}, as runs",
    "one red": "One red, on every board to size {size:,}",
    "simulate": "`simulate`",
    "simulate a CSV file": "`simulate` on a CSV file",
}


def rounds_of(run, test):
    return [
        {**benchmark["extra_info"], "seconds": seconds}
        for benchmark in run["benchmarks"]
        if benchmark["name"].startswith(test)
        for seconds in benchmark["stats"]["data"]
    ]


def medians(rounds, keys):
    return pd.DataFrame(rounds).groupby(keys, sort=False).median().reset_index()


def rates(rounds):
    rows = medians(rounds, ["job", "unit", "size", "implementation", "threads", "answers"])
    return rows.assign(rate=rows.work / rows.seconds)


def figure(value):
    """Three significant digits, without an exponent."""
    return f"{float(f'{value:.3g}'):,.10g}"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def machine(run):
    info = run["machine_info"]
    cpu, flags = info["cpu"], info["cpu"].get("flags", ())  # On ARM, it may tell little.
    name = cpu.get("brand_raw", info["machine"])
    vectors = next((f" ({flag})" for flag in ("avx512f", "avx2", "asimd") if flag in flags), "")
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"Measured on {run['datetime'][:10]}: {name}{vectors}, "
        f"{cpu['count']} cores, {info['system']}, Python {info['python_version']},\n"
        f"{libraries}."
    )


def ours_and_others(rows):
    """At a job's largest size: ours on all cores, and the rest with the fastest peer first."""
    rows = rows[rows["size"] == rows["size"].max()]
    rows = rows.sort_values(["answers", "rate"], ascending=False)
    ours = next(rows[rows.implementation == OURS].nlargest(1, "threads").itertuples())
    return ours, list(rows.drop(ours.Index).itertuples())


def is_peer(row):
    return row.answers and row.implementation != OURS


def speed(row):
    rate = f"{figure(row.rate / 1e6)} million" if row.rate > 1e6 else figure(row.rate)
    return f"{rate} {row.unit}"


def bytes_a_row(row):
    return f" ({figure(row.bytes / row.work)} B)" if row.job.startswith("sweep") else ""


def job_row(job, rows):
    ours, others = ours_and_others(rows)

    def ratio(other):
        alone = other.implementation == OURS
        name = "ours on one thread" if alone else other.implementation + bytes_a_row(other)
        return f"{figure(ours.rate / other.rate)} x {name}"

    peers = [ratio(other) for other in others if is_peer(other)]
    yardsticks = [ratio(other) for other in others if not is_peer(other)]
    fastest = f"**{peers[0]}**" if peers else ""
    rest = "; ".join(peers[1:] + yardsticks)
    return job, f"{ours.size:,}", speed(ours) + bytes_a_row(ours), fastest, rest


def headline_row(title, rows):
    ours, others = ours_and_others(rows)
    peer = next(filter(is_peer, others))
    ratio = f"{ours.rate / peer.rate:.1f} times {peer.implementation}"
    return title.format(size=ours.size), speed(ours), ratio


def whole_processes(run):
    """Seconds by size, and our speed over DuckDB's."""
    rows = medians(rounds_of(run, "test_whole_process"), ["size", "program"])
    seconds = rows.pivot(index="size", columns="program", values="seconds")
    return seconds.assign(ratio=seconds.DuckDB / seconds.carambola)


def against_duckdb(run):
    rows = (
        [f"`carambola sweep {row.Index}`", *map(figure, (row.carambola, row.DuckDB, row.ratio))]
        for row in whole_processes(run).itertuples()
    )
    return table(["As a whole process", "Seconds", "DuckDB's", "Against DuckDB"], rows)


def start_ups(run):
    rows = medians(rounds_of(run, "test_start_up"), ["command", "cache", "yardstick"])
    yardstick = rows.seconds[rows.yardstick].item()
    cells = [f"{figure(seconds)} ({seconds / yardstick:.1f})" for seconds in rows.seconds]
    by_cache = rows.assign(cell=cells).pivot(index="command", columns="cache", values="cell")
    return table(
        ["Seconds in a new process (and over the last row)", "First run, compiling", "Later runs"],
        ([f"`{name}`", cold, warm] for name, cold, warm in by_cache.fillna("").itertuples()),
    )


def headlines(run):
    jobs = rates(rounds_of(run, "test_throughput")).groupby("job")
    rows = (headline_row(title, jobs.get_group(job)) for job, title in HEADLINES.items())
    largest = max(rounds_of(run, "test_whole_sweep"), key=lambda sweep: sweep["carambolas"])
    ratios = whole_processes(run).ratio.items()
    whole = ", ".join(f"{ratio:.2f} at size {size:,}" for size, ratio in ratios)
    return (
        f"{table(['Work', 'A second', 'Against the fastest peer'], rows)}\n\n"
        "These ratios leave out start-up. As a whole command, a sweep's speed over DuckDB's is\n"
        f"{whole}.\n"
        f"`{largest['command']}` takes {largest['seconds']:.0f} seconds,\n"
        f"{largest['megabytes']:,.0f} MB of memory and {largest['bytes'] / 1e6:,.0f} MB of disk."
    )


def figures(run):
    jobs = rates(rounds_of(run, "test_throughput")).groupby("job", sort=False)
    sweeps = medians(rounds_of(run, "test_whole_sweep"), ["command"])
    tables = [
        table(
            ["Job", "Size", "Ours, a second", "Against the fastest peer", "Against others"],
            (job_row(job, rows) for job, rows in jobs),
        ),
        table(
            ["In a new process, once", "Carambolas", "Seconds", "Peak memory, MB", "On disk, MB"],
            (
                [
                    f"`{row.command}`",
                    f"{row.carambolas:,.0f}",
                    *map(figure, (row.seconds, row.megabytes, row.bytes / 1e6)),
                ]
                for row in sweeps.itertuples()
            ),
        ),
        against_duckdb(run),
        start_ups(run),
    ]
    return "\n\n".join([machine(run), *tables])


def scaling_plot(rows):
    """A peer that was timed on a sample is scaled up to the whole input."""
    work = rows.groupby(["job", "size"]).work.transform("max")
    rows = rows.assign(work=work, seconds=work / rows.rate)
    plot = Figure(figsize=(13, 5.2), layout="constrained")
    for ax, job in zip(plot.subplots(1, len(PLOTTED)), PLOTTED, strict=True):
        of_job = rows[rows.job == job]
        for (name, threads), runs in of_job.groupby(["implementation", "threads"], sort=False):
            ours = {"color": "black", "ls": ":" if threads == 1 else "-"} if name == OURS else {}
            ax.loglog(runs.work, runs.seconds, marker="o", label=f"{name} ({threads})", **ours)
        ax.set(title=job, xlabel=of_job.unit.iloc[0], ylabel="seconds")
        ax.grid(alpha=0.3)
        ax.legend(title="(threads)", loc="upper center", bbox_to_anchor=(0.5, -0.2), frameon=False)
    return plot


def rewrite(page, text):
    before, rest = page.read_text(encoding="utf-8").split(BEGIN)
    _, after = rest.split(END)
    page.write_text(f"{before}{BEGIN}\n\n{text}\n\n{END}{after}", encoding="utf-8", newline="\n")


def publish(results, root):
    run = json.loads(results.read_text())
    print(text := figures(run))
    rewrite(root / "docs/performance.md", text)
    rewrite(root / "README.md", headlines(run))
    plot = scaling_plot(rates(rounds_of(run, "test_throughput")))
    plot.savefig(root / "docs/scaling.png", dpi=100)


if __name__ == "__main__":
    publish(*map(Path, sys.argv[1:]))
