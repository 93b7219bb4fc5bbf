"""Turn pytest-benchmark's JSON into the figures of docs/performance.md, and its plot."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from benchmarks.jobs import OURS

BEGIN, END = "<!-- make bench writes from here -->", "<!-- to here -->"
LIBRARIES = ("numba", "numpy", "pandas", "pyarrow", "duckdb", "polars")
PLOTTED = ("sweep", "simulate", "verify --exhaustive")

# The job, the peer, and how many times as fast as that peer we aim to be at the largest size.
SPEED_TARGETS = [
    ("sweep", "DuckDB", 8),
    ("sweep", "DuckDB, boards materialised", 8),
    ("sweep", "pyarrow, ready-made rows, our settings", 0.8),
    ("simulate", "read and write only", 0.75),
    ("simulate", "Numba stepper, on a sample", 40),
    ("verify --exhaustive", "Numba stepper, on a sample", 500),
    ("summarize_boards", "NumPy", 1),
    ("move_balls", "NumPy", 1),
    ("simulate a CSV file", "pyarrow's reader alone", 1 / 3),
]


def timings(run, test, keys):
    """The median of each benchmark's rounds, pooled over its passes."""
    rounds = pd.DataFrame(
        {**benchmark["extra_info"], "seconds": seconds}
        for benchmark in run["benchmarks"]
        if benchmark["name"].startswith(test)
        for seconds in benchmark["stats"]["data"]
    )
    return rounds.groupby(keys, sort=False).median().reset_index()


def throughput(run):
    """With `ratio`: our rate on the most threads, over each row's rate."""
    rows = timings(run, "test_throughput", ["job", "unit", "size", "implementation", "threads"])
    rows["rate"] = rows.work / rows.seconds
    ours = rows[rows.implementation == OURS].sort_values("threads").groupby(["job", "size"]).rate
    rows["ratio"] = rows.join(ours.last().rename("ours"), on=["job", "size"]).ours / rows.rate
    return rows


def figure(value):
    """Three significant digits, without an exponent."""
    return f"{float(f'{value:.3g}'):,.10g}"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def machine(run):
    info = run["machine_info"]
    vectors = next(
        (name for name in ("avx512f", "avx2") if name in info["cpu"]["flags"]), "no avx2"
    )
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"Measured on {run['datetime'][:10]}: {info['cpu']['brand_raw']} ({vectors}), "
        f"{info['cpu']['count']} cores, {info['system']}, Python {info['python_version']},\n"
        f"{libraries}."
    )


def target(name, measured, *, least=None, most=None):
    goal, met = (least, measured >= least) if least else (most, measured <= most)
    bound = "at least" if least else "at most"
    return name, f"{bound} {figure(goal)}", figure(measured), "met" if met else "**missed**"


def targets(rows, commands, memory):
    largest = rows[rows["size"] == rows.groupby("job")["size"].transform("max")]
    ratios = largest.set_index(["job", "implementation"]).sort_index().ratio
    for job, peer, goal in SPEED_TARGETS:
        yield target(f"{job}: speed against {peer}", ratios[job, peer].item(), least=goal)
    ours = largest.query("job == 'sweep' and implementation == @OURS").sort_values("threads")
    one, most = ours.iloc[0], ours.iloc[-1]
    yield target(f"sweep: speed of {most.threads} threads against 1", one.ratio, least=1.7)
    yield target("sweep: bytes a row", most.bytes / most.work, most=1)
    yield target("sweep to 1000: peak memory, MB", memory[1000], most=600)
    yield target("sweep to 1000: peak memory against 250", memory[1000] / memory[250], most=1.5)
    start_up = commands.warm["carambola --help"] / commands.warm["python -c 'import pandas, numba'"]
    yield target("`--help`: time against importing pandas and Numba", start_up, most=0.5)


def job_table(rows):
    sizes, unit = sorted(set(rows["size"])), rows.unit.iloc[0]
    scale, label = (1, unit) if unit == "reads" else (10**6, f"million {unit}")
    lines = []
    for (name, threads), runs in rows.groupby(["implementation", "threads"], sort=False):
        last = runs.iloc[-1]
        stored = [figure(last.bytes / last.work)] if unit == "rows" else []
        lines.append([name, threads, *map(figure, runs.rate / scale), figure(last.ratio), *stored])
    header = [f"{label.capitalize()} a second", "Threads", *(f"Size {size:,}" for size in sizes)]
    return table([*header, "Ratio", *(["Bytes a row"] if unit == "rows" else [])], lines)


def figures(run):
    rows = throughput(run)
    commands = timings(run, ("test_start_up", "test_compilation"), ["command", "cache"])
    commands = commands.pivot(index="command", columns="cache", values="seconds")
    memory = timings(run, "test_peak_memory", ["size"]).set_index("size").megabytes
    seconds = commands.map(figure, na_action="ignore").fillna("")
    sections = {
        "Targets": table(["Measure", "Target", "Measured", ""], targets(rows, commands, memory)),
        "Scaling": "![Time against work, for the three main jobs](scaling.png)",
        **{job: job_table(runs) for job, runs in rows.groupby("job", sort=False)},
        "Start-up and compilation": table(
            ["Seconds, in a new process", "First run, compiling", "Later runs"],
            ([f"`{name}`", cold, warm] for name, cold, warm in seconds.itertuples()),
        ),
    }
    return "\n\n".join([machine(run), *(f"### {key}\n\n{text}" for key, text in sections.items())])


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


def publish(results, docs):
    run, page = json.loads(results.read_text()), docs / "performance.md"
    before, rest = page.read_text().split(BEGIN)
    text = figures(run)
    print(text)
    page.write_text(f"{before}{BEGIN}\n\n{text}\n\n{END}{rest.split(END)[1]}")
    scaling_plot(throughput(run)).savefig(docs / "scaling.png", dpi=100)


if __name__ == "__main__":
    publish(*map(Path, sys.argv[1:]))
