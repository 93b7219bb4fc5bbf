"""Run the product in processes of its own."""

import subprocess
import sys
import time
from typing import NamedTuple

CARAMBOLA = [sys.executable, "-m", "carambola"]
TIMEOUT = 200


class Result(NamedTuple):
    code: int
    out: str
    err: str


def _run(command, stdin=b"", **options):
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=TIMEOUT, **options)
    return Result(done.returncode, done.stdout.decode(), done.stderr.decode())


def run(*arguments, **options):
    return _run([*CARAMBOLA, *map(str, arguments)], **options)


def python(code, *arguments, **options):
    return _run([sys.executable, "-c", code, *map(str, arguments)], **options)


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*CARAMBOLA, *map(str, arguments)], **pipes, **options)


def peak_megabytes(*arguments):
    """Measured by a small parent, since a child's peak starts from its parent's."""
    code = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    result = python(code, *CARAMBOLA, *arguments)
    assert result.code == 0, result.err
    return int(result.out) * (1 if sys.platform == "darwin" else 1024) / 1e6


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
