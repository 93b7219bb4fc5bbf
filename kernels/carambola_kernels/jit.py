"""How kernels are compiled: on first use, for one signature, and cached where possible."""

import hashlib
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any, Generic, ParamSpec, TypeVar, get_args, get_origin

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable
from numpy.typing import NDArray

P = ParamSpec("P")
R = TypeVar("R")

# A writable array converts to a read-only one, so columns from any source share one compilation.
Column = Annotated[NDArray[np.int64], types.Array(types.int64, 1, "C", readonly=True)]
OutColumn = Annotated[NDArray[np.int64], types.int64[::1]]
OutCodes = Annotated[NDArray[np.int8], types.int8[::1]]
OutColumns = Annotated[NDArray[np.int64], types.int64[:, ::1]]

# No divisor is ever zero, so NumPy's error model only drops the checks for it.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def _fingerprint() -> str:
    """A digest of what compiled code depends on and Numba's cache does not track."""
    digest = hashlib.sha256(repr(vars(numba.config)["BOUNDSCHECK"]).encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


_FINGERPRINT = _fingerprint()


def _numba_type(annotation: Any) -> Any:
    if annotation is int:
        return types.int64
    if get_origin(annotation) is tuple:
        return types.Tuple([_numba_type(item) for item in get_args(annotation)])
    return annotation.__metadata__[0]


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call `function`, which stays a plain function for Python."""
    return register_jitable(**_OPTIONS)(function)


class Kernel(Generic[P, R]):
    """Decorates a function to be compiled for the types in its annotations."""

    def __init__(self, function: Callable[P, R]) -> None:
        # The cache file is named after this, so an edit to any module here starts a new one.
        function.__qualname__ += f"_{_FINGERPRINT}"
        self.function = function
        self._lock = threading.Lock()
        self._compiled: Callable[P, R] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._compiled is None:
            # On the main thread, LLVM would hold Ctrl-C up and its callbacks would swallow it.
            compiler = ThreadPoolExecutor(1)
            loading = compiler.submit(self._load)
            compiler.shutdown(wait=False)
            return loading.result()(*args, **kwargs)
        return self._compiled(*args, **kwargs)

    def _load(self) -> Callable[P, R]:
        with self._lock:
            try:
                self._compiled = self._compiled or self.compile(cache=True)
            except (RuntimeError, OSError):  # No cache folder is writable, or it is full.
                self._compiled = self.compile(cache=False)
            return self._compiled

    def compile(self, *, cache: bool) -> Callable[P, R]:
        """Build a new Numba dispatcher. Only an uncached one can show its assembly."""
        parameters = inspect.signature(self.function).parameters.values()
        signature = tuple(_numba_type(parameter.annotation) for parameter in parameters)
        return numba.njit([signature], cache=cache, **_OPTIONS)(self.function)
