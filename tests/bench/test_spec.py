import sys

import pytest

from carambola import InputError
from carambola._bench.spec import NoSuchKernelError, Spec

NAMED = "def play(): return __name__\n"


@pytest.fixture(autouse=True)
def imports_are_undone(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name, module in list(sys.modules.items()):
        if tmp_path.name in str(vars(module).get("__spec__")):
            del sys.modules[name]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("lone.py", "lone"),
        ("lone", "lone"),
        ("work/my-kernel.py", "my-kernel"),
        ("work/colorsys.py", "colorsys"),
        ("work/numpy.py", "numpy_kernel"),
        ("work/fast.v2.py", "fast_v2_kernel"),
        ("outer/inner/fast.py", "outer.inner.fast"),
        ("outer.inner.fast", "outer.inner.fast"),
        ("outer/inner/__init__.py", "outer.inner"),
        ("outer/script.py", "outer.script"),
    ],
)
def test_a_kernel_is_imported_under_pythons_name_for_it(write, monkeypatch, source, name):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    for file in ("lone", "work/my-kernel", "work/colorsys", "work/numpy", "work/fast.v2"):
        write(f"{file}.py", NAMED)
    write("outer/__init__.py")
    write("outer/neighbour.py")
    write("outer/script.py", f"import neighbour\n{NAMED}")
    write("outer/inner/__init__.py", NAMED)
    write("outer/inner/fast.py", f"from .. import neighbour\n{NAMED}")
    assert Spec.parse(f"{source}:play").load()() == name


@pytest.mark.parametrize(
    ("text", "in_the_name", "message"),
    [
        ("lone.py:missing", True, "lone.py has no function missing"),
        ("no_such.module:play", True, "there is no module no_such.module"),
        ("needy:play", False, "raised ModuleNotFoundError at needy.py, line 2"),
        ("needy.py:play", False, "raised ModuleNotFoundError at needy.py, line 2"),
    ],
)
def test_a_wrong_name_is_told_from_a_failed_import(write, text, in_the_name, message):
    write("lone.py", NAMED)
    write("needy.py", "\nimport need")
    with pytest.raises(InputError, match=message) as raised:
        Spec.parse(text).load()
    assert isinstance(raised.value, NoSuchKernelError) == in_the_name
