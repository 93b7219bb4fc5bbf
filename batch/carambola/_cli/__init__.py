"""The command line. Each command imports what it needs, so that the others start at once."""

import os
from typing import Annotated

import typer
from typer import Option

import carambola
from carambola._cli.bench_command import bench
from carambola._cli.exits import exit_codes, whole_process
from carambola._cli.game_commands import cases, count, laws, show, solve
from carambola._cli.report_commands import info, plot, sweep, verify
from carambola._cli.table_commands import move, simulate

# Plain help starts faster, and never reads a user's text as markup.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


for command in (sweep, info, verify, plot, simulate, move, laws, count, show, bench, solve, cases):
    # Where the arguments are numbers, -1 is an illegal value, and not an unknown option.
    numbers = {"ignore_unknown_options": command in (count, show, cases)}
    app.command(context_settings=numbers)(exit_codes()(command))


def _print_version(asked: bool) -> None:
    if asked:
        print(carambola.__version__, flush=True)
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Exact batch analysis of diagonal billiards.

    A white ball leaves a corner of a grid and moves diagonally. It scores a carambola if it meets
    the red ball after exactly three cushions.

    \b
    Examples:
      carambola show 7 10 0 0 4 2
      carambola sweep 200 -o size-200
    """


def main() -> None:
    os.environ["MPLBACKEND"] = "agg"  # Pictures only go to files, and Jupyter's may be missing.
    with whole_process():
        app(prog_name="carambola")
