"""Write a file so that it appears whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from carambola._base.errors import InputError
from carambola._base.system import patiently

_NO_ROOM = errno.ENOSPC, errno.EFBIG, errno.EDQUOT


@contextmanager
def published(path: Path, staging: Path) -> Iterator[Path]:
    """Yield a new name in `staging`, on the same disk. Its file becomes `path` only on success."""
    draft = staging / f".carambola-{uuid4().hex}.tmp"
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        patiently(lambda: draft.replace(path))
    except OSError as error:
        if error.errno in _NO_ROOM and error.filename in (None, str(draft)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """`published`, for a user's own file: a link to it and its permissions survive."""
    real = path.resolve()
    if not real.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if real.exists() and not real.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    # `os.access` alone would let root replace a read-only file.
    if real.exists() and not (real.stat().st_mode & 0o222 and os.access(real, os.W_OK)):
        raise InputError(f"cannot write {path}: it is read-only")
    with published(real, real.parent) as draft:
        if real.exists():
            draft.touch()
            shutil.copymode(real, draft)
        yield draft
