"""How a command ends: its last words and its exit code."""

import gc
import io
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn, TextIO

import typer

from carambola._base.errors import InputError, ReportError
from carambola._base.streams import say
from carambola._base.system import is_closed_pipe

# How Python, Arrow and the loader of libraries say that the system gave them no more.
_NO_THREAD = re.compile("can't start new thread|Failed to launch worker thread")
_NO_MEMORY = re.compile("failed to map segment|Cannot allocate memory|bad_alloc")

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""At Python's 700, much of an import or a compilation goes on looking for garbage."""


class _Terminated(KeyboardInterrupt):
    """A signal other than Ctrl-C's, raised so that files are tidied in the same way."""


def fail(code: int, message: object) -> NoReturn:
    """Where a lack of memory or threads is behind the error in hand, that is said instead."""
    say(f"Error: {_shortage(sys.exception()) or message}")
    raise typer.Exit(code)


@contextmanager
def exit_codes() -> Iterator[None]:
    """Around one command."""
    try:
        yield
        sys.stdout.flush()
    except InputError as error:
        fail(2, error)
    except (ReportError, OSError) as error:
        if is_closed_pipe(error):
            os._exit(0)  # The reader has all it wants, and a normal exit would flush again.
        fail(1, error)
    except Exception as error:
        if _shortage(error):
            fail(1, error)
        raise
    except KeyboardInterrupt as stop:
        # Files are tidy by now, and a normal exit would wait for every thread.
        number = stop.args[0] if isinstance(stop, _Terminated) else signal.SIGINT
        os._exit(128 + number)


@contextmanager
def ignoring_a_closed_pipe() -> Iterator[None]:
    """Around the printing of a verdict, whose exit code and files count even if nobody reads it."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        _discard(sys.stdout)


def _discard(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _shortage(error: BaseException | None) -> str | None:
    """Words for a lack of memory or threads, if that is behind the error."""
    already_explained = InputError, ReportError, typer.Exit
    while error is not None and not isinstance(error, already_explained):
        if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
            return "out of memory; check any limit on it, as with ulimit -a"
        if _NO_THREAD.search(str(error)):
            return "cannot start a thread; check the limits on memory and processes, in ulimit -a"
        error = error.__cause__ or error.__context__
    return None


@contextmanager
def whole_process() -> Iterator[None]:
    """Take charge of the signals, the standard streams and the garbage collector."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)
    # A closed stream's stand-in fails on use, or discards messages, and keeps files off its number.
    stand_ins = (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    )
    for name, access, mode in stand_ins:
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))
    if isinstance(sys.stdout.buffer, io.RawIOBase):  # Unbuffered, a write may silently stop short.
        buffer = io.BufferedWriter(sys.stdout.buffer)
        sys.stdout = io.TextIOWrapper(buffer, sys.stdout.encoding, line_buffering=True)
    # A path may have letters that the locale lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        yield
    except OSError as error:  # From --help or --version.
        say(f"Error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()  # Or else Python would go through every library's objects as it exits.
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # Python would try again as it exits, and complain.
                _discard(stream)


def _terminate(number: int, frame: object) -> NoReturn:
    raise _Terminated(number)
