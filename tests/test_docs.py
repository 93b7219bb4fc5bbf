"""Every `pycon` and `console` example of a page runs, in order, in one scratch folder."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer

import carambola
from carambola._cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def public_names():
    """Every public object, by the name that the reference gives it."""
    found = {name: getattr(carambola, name) for name in carambola.__all__}
    for module in ("judge", "plot"):
        owner = found.pop(module)
        found |= {f"{module}.{name}": getattr(owner, name) for name in owner.__all__}
    methods = vars(carambola.Report).items()
    return found | {f"Report.{name}": method for name, method in methods if name[0] != "_"}


def shell(command):
    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = re.sub(r"Compiling kernels.*\n|.*/s, [\d:]+ left\n", "", done.stdout.decode())
    assert (done.returncode != 0) == ("Error: " in output), output
    print(output, end="")


def examples(text):
    for kind, block in re.findall(r"^```(pycon|console)\n(.*?)^```$", text, re.M | re.S):
        if kind == "pycon":
            yield from doctest.DocTestParser().get_examples(block)
        else:
            for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                yield doctest.Example(f"shell({command!r})", output)


@every_page
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("docs").mkdir()
    if page.name == "README.md":
        carambola.sweep("reports/size-200", 200)  # As `make sweep` does.
    found = list(examples(page.read_text(encoding="utf-8")))
    test = doctest.DocTest(found, {"shell": shell}, page.name, str(page), None, None)
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    with pd.option_context("display.width", 100, "display.max_columns", 20):
        assert runner.run(test).failed == 0


@every_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def documented(heading):
    """What each row of the reference's tables under this heading starts with, as whole words."""
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (.*?) \|", section, re.M)
    return {name for cell in first_cells for name in re.findall(r"`([\w.-]+)", cell)}


def test_the_reference_has_a_row_for_every_name_and_for_no_other():
    assert documented("Python") == set(public_names())


def test_the_reference_has_a_row_for_every_command_and_option_and_for_no_other():
    commands = typer.main.get_command(app).commands
    parameters = (parameter for command in commands.values() for parameter in command.params)
    options = {name for parameter in parameters for name in parameter.opts if name[0] == "-"}
    assert documented("Commands") == {*commands, *options}


def test_the_architecture_names_every_folder():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    packages = ROOT.glob("batch/carambola/*/__init__.py")
    assert set(re.findall(r"^\| `(_\w+)/`", text, re.M)) == {path.parent.name for path in packages}
