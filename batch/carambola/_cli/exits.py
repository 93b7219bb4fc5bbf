"""How a command ends: its last words and its exit code."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from carambola._base.errors import InputError, ReportError
from carambola._base.streams import say


class _Terminated(KeyboardInterrupt):
    """A signal other than Ctrl-C's, raised so that files are tidied in the same way."""


def fail(code: int, message: object) -> NoReturn:
    say(f"Error: {message}")
    raise typer.Exit(code)


@contextmanager
def exit_codes() -> Iterator[None]:
    """Around one command."""
    try:
        yield
        sys.stdout.flush()
    except InputError as error:
        fail(2, error)
    except BrokenPipeError:
        os._exit(0)  # The reader has all it wants, and a normal exit would flush again.
    except (ReportError, OSError) as error:
        fail(1, error)
    except MemoryError:
        fail(1, "out of memory")
    except KeyboardInterrupt as stop:
        # Files are tidy by now, and a normal exit would wait for every thread.
        os._exit(128 + (stop.args[0] if isinstance(stop, _Terminated) else signal.SIGINT))


@contextmanager
def whole_process() -> Iterator[None]:
    """Take charge of the signals and the standard streams."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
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
    try:
        yield
    except OSError as error:  # From --help or --version.
        say(f"Error: {error}")
        sys.exit(1)
    finally:
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # Python would try again as it exits, and complain.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _terminate(number: int, frame: object) -> NoReturn:
    raise _Terminated(number)
