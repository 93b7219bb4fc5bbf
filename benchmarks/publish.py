"""Turn pytest-benchmark's JSON into the figures of docs/performance.md and of the README."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from carambola._bench.built_in import OURS

END = "<!-- to here -->"
LIBRARIES = ("numba", "numpy", "pandas", "pyarrow", "duckdb", "polars")
PLOTTED = ("sweep", "sweep runs", "simulate")
HEADLINES = {
    "sweep": "Sweep to size {size:,}, a row for each carambola",
    "sweep runs": "Sweep to size {size:,}, as runs",
    "one red": "One red, on every board to size {size:,}",
    "simulate": "`simulate`",
    "simulate, 4 cushions": "`simulate`, with four cushions",
    "simulate a CSV file": "`simulate` on a CSV file",
    "simulate, Parquet to Parquet": "`simulate`, from Parquet to Parquet",
    "simulate, CSV with numbers and text to Parquet": "`simulate`, from CSV to Parquet",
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
    in_parquet = row.job.startswith("sweep") or row.job.endswith("Parquet")
    return f" ({figure(row.bytes / row.work)} B)" if in_parquet else ""


def compared(ratio, name):
    """Our speed over another's, in words."""
    if ratio >= 1:
        return f"{figure(ratio)} times as fast as {name}"
    return f"takes {figure(1 / ratio)} times as long as {name}"


def job_row(job, rows):
    ours, others = ours_and_others(rows)

    def ratio(other):
        alone = other.implementation == OURS
        name = "on one thread" if alone else other.implementation + bytes_a_row(other)
        return compared(ours.rate / other.rate, name)

    peers = [ratio(other) for other in others if is_peer(other)]
    yardsticks = [ratio(other) for other in others if not is_peer(other)]
    fastest = f"**{peers[0]}**" if peers else ""
    rest = "; ".join(peers[1:] + yardsticks)
    return job, f"{ours.size:,}", speed(ours) + bytes_a_row(ours), fastest, rest


def headline_row(title, rows):
    ours, others = ours_and_others(rows)
    peer = next(filter(is_peer, others))
    ratio = compared(ours.rate / peer.rate, peer.implementation)
    return title.format(size=ours.size), speed(ours), ratio


def whole_sweeps(run):
    """Our figures by size, with DuckDB's seconds where it ran."""
    rows = medians(rounds_of(run, "test_whole_sweep"), ["size", "tables", "program"])
    ours, theirs = (rows[rows.program == name].set_index("size") for name in (OURS, "DuckDB"))
    commands = [f"carambola sweep {size} --tables {names}" for size, names in ours.tables.items()]
    return ours.assign(command=commands, duckdb=theirs.seconds)


def sweeps_table(run):
    header = ["In a new process", "Carambolas", "Seconds", "DuckDB's", "Memory, MB", "Disk, MB"]
    rows = (
        [
            f"`{row.command}`",
            f"{row.carambolas:,.0f}",
            figure(row.seconds),
            "" if pd.isna(row.duckdb) else figure(row.duckdb),
            figure(row.megabytes),
            figure(row.bytes / 1e6),
        ]
        for row in whole_sweeps(run).itertuples()
    )
    return table(header, rows)


def start_ups(run):
    rows = medians(rounds_of(run, "test_start_up"), ["command", "cache"])
    cells = rows.assign(cell=rows.seconds.map(figure))
    by_cache = cells.pivot(index="command", columns="cache", values="cell").fillna("")
    return table(
        ["Seconds in a new process", "First run, compiling", "Later runs"],
        ([f"`{name}`", cold, warm] for name, cold, warm in by_cache.itertuples()),
    )


def headlines(run):
    jobs = rates(rounds_of(run, "test_throughput")).groupby("job")
    rows = (headline_row(title, jobs.get_group(job)) for job, title in HEADLINES.items())
    sweeps = whole_sweeps(run)
    small, *_, large = sweeps.dropna().itertuples()
    largest = sweeps.iloc[-1]
    return (
        f"{table(['Job', 'Per second', 'Against the fastest peer'], rows)}\n\n"
        "Those figures leave out start-up. With it, a sweep to size "
        f"{small.Index:,} takes {small.seconds:.1f} seconds,\n"
        f"and a DuckDB script {small.duckdb:.1f}. To size {large.Index:,} we take "
        f"{large.seconds:.0f} seconds, and DuckDB {large.duckdb:.0f}.\n"
        f"`{largest.command}` takes {largest.seconds:.0f} seconds,\n"
        f"{largest.megabytes:,.0f} MB of memory and {largest.bytes / 1e6:,.0f} MB of disk."
    )


def figures(run):
    jobs = rates(rounds_of(run, "test_throughput")).groupby("job", sort=False)
    throughput = table(
        ["Job", "Size", "Ours, per second", "Against the fastest peer", "Against others"],
        (job_row(job, rows) for job, rows in jobs),
    )
    return "\n\n".join([machine(run), throughput, sweeps_table(run), start_ups(run)])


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


def rewrite(page, text, writer="make bench"):
    begin = f"<!-- {writer} writes from here -->"
    before, rest = page.read_text(encoding="utf-8").split(begin)
    _, after = rest.split(END, 1)
    page.write_text(f"{before}{begin}\n\n{text}\n\n{END}{after}", encoding="utf-8", newline="\n")


def publish(results, root):
    run = json.loads(results.read_text())
    print(text := figures(run))
    rewrite(root / "docs/performance.md", text)
    rewrite(root / "README.md", headlines(run))
    plot = scaling_plot(rates(rounds_of(run, "test_throughput")))
    plot.savefig(root / "docs/scaling.png", dpi=100)


if __name__ == "__main__":
    publish(*map(Path, sys.argv[1:]))
