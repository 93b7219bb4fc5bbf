"""How kernels are compiled: on first call, for one signature, and cached where possible.

Numba is imported only then, so naming a kernel or running a helper as Python does not load it.
"""

import hashlib
import importlib
import inspect
import os
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast, get_args, get_origin, get_type_hints

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",  # No divisor is ever zero, so this only drops the checks for it.
    "no_cfunc_wrapper": True,  # Nothing calls a kernel from C, and it takes time to compile.
}
# Counting the references to a tuple of arrays would cost many times a helper's own work.
_HELPER_OPTIONS = _OPTIONS | {"_nrt": False, "forceinline": True}

# Numba's cache would miss an edit to a helper in another file.
_SOURCES = hashlib.sha256(
    b"".join(source.read_bytes() for source in sorted(Path(__file__).parent.glob("*.py")))
).hexdigest()[:12]

# Numba's settings that change no machine code. Some of them vary with the cores in use.
_HARMLESS_SETTINGS = re.compile("THREAD|CACHE|CUDA")

# A fork waits for this lock. The child would otherwise inherit Numba's locks, or Python's on a
# module that is being imported, without the thread that is to release them.
fork_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=fork_lock.acquire,
        after_in_parent=fork_lock.release,
        after_in_child=fork_lock.release,
    )

_new_helpers: list[Callable[..., Any]] = []


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call `function`, which stays a plain function for Python.

    It cannot make an array, or return one.
    """
    _new_helpers.append(function)
    return function


class Kernel(Generic[P, R]):
    """Decorates a function to be compiled for the types in its annotations."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self._compiled: Callable[P, R] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._compiled is None:
            # On the main thread, LLVM would hold Ctrl-C up and its callbacks would swallow it.
            compiler = ThreadPoolExecutor(1)
            compiled = compiler.submit(self._load)
            compiler.shutdown(wait=False)
            return compiled.result()(*args, **kwargs)
        return self._compiled(*args, **kwargs)

    def _load(self) -> Callable[P, R]:
        with fork_lock:
            try:
                self._compiled = self._compiled or self.compile(cache=True)
            except (RuntimeError, OSError):  # No cache folder is writable, or it is full.
                self._compiled = self.compile(cache=False)
            return self._compiled

    def compile(self, *, cache: bool) -> Callable[P, R]:
        """Build a new Numba dispatcher. Only an uncached one can show its assembly."""
        import numba.extending

        # Numba would import this on the first call, when forks no longer wait.
        importlib.import_module("numpy.ma")
        while _new_helpers:
            numba.extending.register_jitable(**_HELPER_OPTIONS)(_new_helpers.pop())
        # The cache's files are named after this, so it holds all that Numba does not track.
        name = f"{self.function.__name__}_{_SOURCES}_{_settings_digest()}"
        self.function.__qualname__ = name
        parameters = inspect.signature(self.function).parameters.values()
        signature = tuple(_numba_type(parameter.annotation) for parameter in parameters)
        if vars(numba.config)["DISABLE_JIT"]:
            return self.function
        dispatcher: Any = numba.njit(cache=cache, **_OPTIONS)(self.function)
        with _sealed(Path(dispatcher.stats.cache_path), name) if cache else nullcontext():
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        return cast(Callable[P, R], dispatcher)


def _settings_digest() -> str:
    """Numba's cache would serve code built under `NUMBA_OPT=0`, say, to every later run."""
    from numba.core import config

    config.reload_config()  # As a compilation does first.
    settings = [
        f"{name}={value}"
        for name, value in sorted(vars(config).items())
        if name.isupper() and not _HARMLESS_SETTINGS.search(name)
    ]
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:8]


def _numba_type(annotation: Any) -> Any:
    """For `int`, one of `arrays`, or a tuple or named tuple of these.

    Numba converts nothing inside a named tuple: its read-only fields need read-only arrays.
    """
    import numpy as np
    from numba import from_dtype, types

    if annotation is int:
        return types.int64
    if get_origin(annotation) is tuple:
        return types.Tuple([_numba_type(item) for item in get_args(annotation)])
    if hasattr(annotation, "_fields"):
        fields = get_type_hints(annotation, include_extras=True).values()
        return types.BaseTuple.from_types([_numba_type(field) for field in fields], annotation)
    dtype, dimensions, readonly, contiguous = annotation.__metadata__[0]
    order: Any = "C" if contiguous else "A"
    return types.Array(from_dtype(np.dtype(dtype)), dimensions, order, readonly, aligned=contiguous)


@contextmanager
def _sealed(folder: Path, name: str) -> Iterator[None]:
    """Remove a kernel's files unless they match their seal, and seal those there afterwards.

    Numba's files have no checksums, and a damaged one may fail, crash or give wrong answers.
    """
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
