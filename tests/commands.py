"""Run the product in processes of its own."""

import atexit
import ctypes
import os
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import pytest

CARAMBOLA = [sys.executable, "-m", "carambola"]
TIMEOUT = 200

needs_signals = pytest.mark.skipif(os.name != "posix", reason="sends a process a POSIX signal")
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
needs_sh = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
needs_ulimit = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on memory")
_UNDER_WINE = os.name == "nt" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")
needs_dasks_clock = pytest.mark.skipif(_UNDER_WINE, reason="Dask's clock never settles under Wine")


class Result(NamedTuple):
    code: int
    out: str
    err: str


class Process(subprocess.Popen):
    """Is never waited for without end, and does not outlive the tests."""

    def __init__(self, command, **options):
        super().__init__(command, **options)
        atexit.register(self.kill)

    def wait(self, timeout=None):
        return super().wait(TIMEOUT if timeout is None else timeout)

    def communicate(self, input=None, timeout=TIMEOUT):
        return super().communicate(input, timeout)

    def __exit__(self, failure, *details):
        if failure:
            self.kill()
        super().__exit__(failure, *details)


def _text(output):
    return output.decode().replace(os.linesep, "\n")


def _run(command, stdin=b"", **options):
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=TIMEOUT, **options)
    return Result(done.returncode, _text(done.stdout), _text(done.stderr))


def run(*arguments, **options):
    return _run([*CARAMBOLA, *map(str, arguments)], **options)


def python(code, *arguments, **options):
    return _run([sys.executable, "-c", code, *map(str, arguments)], **options)


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return Process([*CARAMBOLA, *map(str, arguments)], **pipes | options)


def exit_code_unread(*arguments):
    """With standard output a pipe whose reader has already left."""
    with start(*arguments, stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
        return process.wait()


def with_files_limited_to(size, **environment):
    """Options for a process. It writes no bytecode, which Python would leave cut short."""
    resource = pytest.importorskip("resource")
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1", **environment},
    }


def peak_megabytes(*arguments):
    """Measured by a small parent, since a child's peak starts from its parent's."""
    pytest.importorskip("resource")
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


def pasted(command):
    """Its words, as this system's shell would split them."""
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def link(path, target):
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():
        pytest.skip("needs symbolic links")
