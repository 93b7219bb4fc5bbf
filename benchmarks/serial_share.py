"""The share of each main job that only one thread can do: `python -m benchmarks.serial_share`.

It rewrites its table in docs/performance.md. It needs Linux, and the right to attach py-spy to a
process.
"""

import signal
import subprocess
import sys
import time
from contextlib import chdir
from functools import partial
from os import getpid
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import carambola
from benchmarks import jobs
from benchmarks.publish import figure, rewrite, table
from carambola._files import parquet_output

SECONDS, SAMPLES_A_SECOND = 12, 500
PAGE = Path(__file__).parents[1] / "docs/performance.md"
PY_SPY = Path(sys.executable).with_name("py-spy")


def sweep(tables, size):
    return partial(carambola.sweep, "report", size, tables=tables, overwrite=True, workers=1)


def registered(job):
    ours = job.implementations[0]
    return partial(ours.run, ours.prepare(job.make_input(job.sizes[-1], Path())), 1)


def main_jobs():
    yield "A sweep of `carambolas`", sweep("carambolas", 500)
    yield "`verify` of those", partial(carambola.open_report("report").verify, workers=1)
    yield "A sweep of `boards,runs`", sweep(["boards", "runs"], 3000)
    yield "`simulate`, CSV to CSV", registered(jobs.SIMULATE_FILE)
    yield "`simulate`, CSV to Parquet", registered(jobs.CSV_TO_PARQUET)
    yield "`simulate`, Parquet to Parquet", registered(jobs.PARQUET_TO_PARQUET)


def shares(run):
    """Of the process's CPU time: with the GIL held, on the calling thread, and in the writer's."""
    writing = []

    def timed_map(thread, write, *others, bounded_map=parquet_output.bounded_map, **options):
        def timed(rows):
            began = time.thread_time()
            write(rows)
            writing.append(time.thread_time() - began)

        return bounded_map(thread, timed, *others, **options)

    run()
    options = f"--gil --nonblocking --format raw --rate {SAMPLES_A_SECOND} --output samples.txt"
    command = [PY_SPY, "record", "--pid", str(getpid()), *options.split()]
    with (
        patch.object(parquet_output, "bounded_map", timed_map),
        subprocess.Popen(command, stdout=subprocess.PIPE) as spy,
    ):
        spy.stdout.readline()  # It has attached.
        process, thread = time.process_time(), time.thread_time()
        while time.process_time() - process < SECONDS:
            run()
        process, thread = time.process_time() - process, time.thread_time() - thread
        spy.send_signal(signal.SIGINT)
        spy.communicate()
    samples = sum(int(line.split()[-1]) for line in Path("samples.txt").read_text().splitlines())
    return samples / SAMPLES_A_SECOND / process, thread / process, sum(writing) / process


def row(name, run):
    serial = shares(run)
    cells = [f"{share:.1%}" if share else "" for share in serial]
    return [name, *cells, f"{figure(1 / max(serial))} times"]


if __name__ == "__main__":
    import benchmarks.registry  # noqa: F401  It gives the jobs their implementations.

    with TemporaryDirectory() as folder, chdir(folder):
        rows = [row(name, run) for name, run in main_jobs()]
    header = ["Job", "Holds the GIL", "On the calling thread", "On the thread that writes"]
    print(text := table([*header, "At most, against one core"], rows))
    rewrite(PAGE, text, "benchmarks.serial_share")
