"""Open what the user named as input, where `-` is standard input."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from carambola._base.errors import InputError

STANDARD_STREAM = Path("-")


@contextmanager
def opened_text(source: Path, encoding: str, errors: str = "strict") -> Iterator[TextIO]:
    """Every line end is read as a line feed."""
    piped = source == STANDARD_STREAM
    file = sys.stdin.fileno() if piped else source
    try:
        stream = open(file, encoding=encoding, errors=errors, closefd=not piped)  # noqa: SIM115
    except LookupError:
        raise InputError(f"--encoding {encoding} is not a known text encoding") from None
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None
    with stream:
        try:
            yield stream
        except UnicodeError as error:
            raise InputError(
                f"the input is not {encoding} text ({getattr(error, 'reason', error)}); name its "
                "encoding with --encoding, such as cp1252 or utf-16"
            ) from None
