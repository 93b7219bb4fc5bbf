"""Keep Numba from loading a damaged cache, which may fail, crash or give wrong answers.

Its files have no checksums, so each kernel's get one, in a seal beside them.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def sealed(folder: Path, name: str) -> Iterator[None]:
    """Remove a kernel's files unless they match their seal, and seal those there afterwards."""
    seal, pattern = folder / f"{name}.sha256", f"*.{name}-*.nb[ci]"
    before = None
    with suppress(FileNotFoundError):
        before = seal.read_bytes()
    if before != _digest(folder, pattern):
        for path in folder.glob(pattern):
            path.unlink(missing_ok=True)
    yield
    if (after := _digest(folder, pattern)) != before:
        seal.write_bytes(after)


def _digest(folder: Path, pattern: str) -> bytes:
    contents = b"".join(path.read_bytes() for path in sorted(folder.glob(pattern)))
    return hashlib.sha256(contents).hexdigest().encode()
