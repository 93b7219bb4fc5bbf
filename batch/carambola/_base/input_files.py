"""A run must not write over its input files, nor read one that changes under it."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG

from carambola._base.errors import InputError
from carambola._base.streams import STANDARD_STREAM


def protect_input(path: Path, files: Sequence[Path], target: Path | None) -> None:
    if target and path.is_dir() and path.resolve() in target.resolve().parents:
        raise InputError(f"{target} is inside the input folder; write it somewhere else")
    for file in files:
        with suppress(OSError):  # What does not exist yet cannot be the input.
            read = os.fstat(sys.stdin.fileno()) if file == STANDARD_STREAM else file.stat()
            written = target.stat() if target else os.fstat(sys.stdout.fileno())
            if S_ISREG(read.st_mode) and os.path.samestat(read, written):
                raise InputError("the output is the input file; write it somewhere else")


@contextmanager
def unchanged(files: Sequence[Path]) -> Iterator[None]:
    def stamps() -> list[tuple[int, int, int]]:
        found = (file.stat() for file in files if file != STANDARD_STREAM and file.is_file())
        return [(each.st_ino, each.st_size, each.st_mtime_ns) for each in found]

    before = stamps()
    try:
        yield
    finally:  # The change would also be the cause of any other error.
        if stamps() != before:
            raise InputError("the input changed while it was read; run the command again")
