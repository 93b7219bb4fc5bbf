"""A kernel's name, `FILE:FUNCTION` or `package.module:FUNCTION`, and how it is imported."""

import importlib
import importlib.util
import inspect
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, Self

from carambola._base.errors import InputError
from carambola._bench.built_in import Play
from carambola._bench.turn import blaming


class NoSuchKernelError(InputError):
    """The fault is in the name, and not in the kernel."""


class Spec(NamedTuple):
    source: str
    function: str
    file: Path | None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Runs none of the user's code."""
        source, _, function = text.rpartition(":")
        if not (source and function.isidentifier()):
            raise InputError(
                f"{text!r} is not FILE:FUNCTION or MODULE:FUNCTION, such as mine.py:play"
            )
        path = Path(source)
        if inspect.getmodulename(source):
            if not path.is_file():
                raise InputError(f"cannot read {source}: there is no such file")
            return cls(source, function, path.parent.resolve() / path.name)
        dotted = all(part.isidentifier() for part in source.split("."))
        if not dotted or (path.suffix and path.is_file()):
            raise InputError(f"{source} is not a Python file; its name must end in .py")
        return cls(source, function, None)

    def load(self) -> Play:
        """It changes `sys.path`, so it is for the kernel's own process."""
        with blaming(f"importing {self.source}"):
            module = _import_file(self.file) if self.file else _import_module(self.source)
            play: Play | None = getattr(module, self.function, None)
        if module is None:
            raise NoSuchKernelError(f"there is no module {self.source}, here or installed")
        if not callable(play):
            raise NoSuchKernelError(f"{self.source} has no function {self.function}")
        return play


def _import_module(name: str) -> ModuleType | None:
    sys.path.insert(0, str(Path.cwd()))  # As under `python -m`.
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):  # Itself, and not something that it imports.
            return None
        raise


def _import_file(path: Path) -> ModuleType:
    """Under Python's own name for it, which relative imports, pickles and Numba's cache need."""
    stem = str(inspect.getmodulename(path))
    root, parts = path.parent, [] if stem == "__init__" else [stem]
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root, parts = root.parent, [root.name, *parts]
    sys.path.insert(0, str(root))
    sys.path.append(str(path.resolve().parent))  # It may import its neighbours as a script would.

    name = ".".join(parts)
    found = importlib.util.find_spec(name) if name and "." not in stem else None
    if found and found.origin == str(path):
        return importlib.import_module(name)

    # Python has no name for `fast.v2.py`, and `numpy.py` would be the library.
    alias = f"{stem.replace('.', '_')}_kernel"
    found = importlib.util.spec_from_file_location(alias, path)
    assert found and found.loader
    sys.modules[alias] = module = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module
