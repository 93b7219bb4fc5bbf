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


def shell(command):
    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = re.sub(r"Compiling kernels.*\n", "", done.stdout.decode())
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


def test_the_reference_covers_every_name_command_and_option():
    commands = typer.main.get_command(app).commands
    options = [
        max(parameter.opts, key=len)
        for command in commands.values()
        for parameter in command.params
        if parameter.opts[0].startswith("-")
    ]
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in [*carambola.__all__, *commands, *options] if name not in text] == []
