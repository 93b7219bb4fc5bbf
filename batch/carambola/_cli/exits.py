"""How a command ends: its last words and its exit code."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from carambola._base.errors import InputError, ReportError


def say(message: object) -> None:
    print(message, file=sys.stderr)


def fail(code: int, message: object) -> NoReturn:
    say(f"Error: {message}")
    raise typer.Exit(code)


@contextmanager
def exit_codes() -> Iterator[None]:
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
    except KeyboardInterrupt:
        os._exit(130)  # Files are tidy by now, and a normal exit would wait for every thread.
