"""Progress and notices, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    ProgressColumn,
    Task,
    TaskProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)
from rich.text import Text


def notice(enabled: bool, message: str) -> None:
    if enabled:
        with suppress(OSError):  # A full log is no reason to stop.
            print(message, file=sys.stderr, flush=True)


@contextmanager
def announcing_compiles(enabled: bool) -> Iterator[None]:
    """Say so, once, if a kernel has to be compiled rather than loaded."""
    from numba.core import event

    class Announcer(event.Listener):
        unsaid = enabled

        def on_start(self, _: event.Event) -> None:
            unsaid, self.unsaid = self.unsaid, False
            notice(unsaid, "Compiling kernels. This takes some seconds, and the result is cached.")

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield


class _RateColumn(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(f"{task.speed or 0:,.0f} {task.fields['unit']}/s")


@contextmanager
def progress_bar(
    enabled: bool, action: str, total: int, unit: str
) -> Iterator[Callable[[int], None]]:
    """Show a bar, if there is a terminal or a notebook, and yield the function that advances it."""
    console = Console(stderr=True)
    if not (enabled and (console.is_terminal or console.is_jupyter)):
        yield lambda done: None
        return
    columns = [TextColumn(action), BarColumn(), TaskProgressColumn(), _RateColumn()]
    columns += [TimeRemainingColumn(), TextColumn("left")]
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(action, total=total, unit=unit)
        yield lambda done: progress.advance(task, done)
