"""The user's streams: input by name, where `-` is standard input, and messages."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from carambola._base.errors import InputError

STANDARD_STREAM = Path("-")

_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
_NOT_TEXT = ".7z .arrow .feather .gzip .h5 .npy .npz .ods .orc .pkl .tar .xls .xlsm .xlsx .xz .zip"


def say(message: object) -> None:
    if sys.stderr is None:  # `print` would fall back on standard output, which is for data.
        return
    with suppress(OSError):  # A full log is no reason to stop.
        print(message, file=sys.stderr, flush=True)


@contextmanager
def opened_text(
    source: Path,
    encoding: str,
    errors: str = "strict",
    newline: str | None = None,
    *,
    option: str = "--encoding",
    formats: str = "CSV or Parquet",
) -> Iterator[TextIO]:
    """As `open`, but a compressed file is expanded, and the input's faults are `InputError`.

    Their messages name the `option` that sets this file's encoding, and the `formats` it may have.
    """
    suffix, piped = source.suffix.lower(), source == STANDARD_STREAM
    if suffix in _NOT_TEXT.split():
        raise InputError(f"cannot read {source}, which is not text; save it as {formats}")
    with ExitStack() as stack:
        try:
            file = sys.stdin.fileno() if piped else source
            raw: Any = stack.enter_context(open(file, "rb", closefd=not piped))
            if suffix in _CODECS:
                import pyarrow as pa

                raw = pa.input_stream(raw, compression=_CODECS[suffix])
            is_utf8 = codecs.lookup(encoding).name == "utf-8"  # It may have a byte-order mark.
            stream = io.TextIOWrapper(raw, "utf-8-sig" if is_utf8 else encoding, errors, newline)
        except LookupError:
            raise InputError(f"{option} {encoding} is not a known text encoding") from None
        except OSError as error:
            raise InputError(f"cannot read {source}: {error.strerror}") from None
        try:
            yield stream
        except UnicodeError as error:
            raise InputError(
                f"the input is not {encoding} text ({getattr(error, 'reason', error)}); name its "
                f"encoding with {option}, such as cp1252 or utf-16, or save it as {formats}"
            ) from None
        except OSError as error:
            if suffix not in _CODECS or error.errno:
                raise
            raise InputError(f"cannot expand {source}: {error}") from None
