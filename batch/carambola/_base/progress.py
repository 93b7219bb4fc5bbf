"""Progress and notices, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from carambola._base.streams import say
from carambola_kernels.jit import loading

Advance = Callable[[int], None]
_Show = Callable[[int, str], None]

# Seconds before the first update, and the most between later ones.
_NOTEBOOK_WAITS = 0.5, 0.2
_LOG_WAITS = 5, 60


def notice(enabled: bool, message: str) -> None:
    if enabled:
        say(message)


@contextmanager
def announcing_compiles(enabled: bool) -> Iterator[None]:
    """Say so, once, if a kernel has to be compiled rather than loaded."""
    with loading:
        from numba.core import event

    class Announcer(event.Listener):
        unsaid = enabled

        def on_start(self, _: event.Event) -> None:
            if self.unsaid:
                self.unsaid = False
                say("Compiling kernels. This takes some seconds, and the result is cached.")

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield


@contextmanager
def progress_bar(enabled: bool, action: str, total: int | None, unit: str) -> Iterator[Advance]:
    """Show a bar in a terminal or a notebook, or else log a line now and then."""
    if not enabled:
        yield lambda count: None
        return
    console = Console(stderr=True)
    if console.is_jupyter:
        display = _notebook
    elif console.is_interactive and console.file.isatty():  # FORCE_COLOR makes a file interactive.
        display = _terminal
    else:
        display = _log
    started, done = time.monotonic(), 0
    with display(action, total) as show:

        def advance(count: int) -> None:
            nonlocal done
            done += count
            show(done, _status(done, total, unit, time.monotonic() - started))

        yield advance


def _status(done: int, total: int | None, unit: str, seconds: float) -> str:
    rate = done / max(seconds, 1e-9)
    speed = f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"
    if not (total and done):
        return f"{done:,} {unit}, {speed} a second"
    left = timedelta(seconds=round((total - done) / rate))
    return f"{100 * done // total}%, {speed} {unit}/s, {left} left"


@contextmanager
def _terminal(action: str, total: int | None) -> Iterator[_Show]:
    columns = TextColumn(action), BarColumn(), TextColumn("{task.description}")
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=total)
        yield lambda done, status: progress.update(task, completed=done, description=status)


@contextmanager
def _notebook(action: str, total: int | None) -> Iterator[_Show]:
    """Plain HTML, since rich's own bar needs ipywidgets.

    A cell's output can be blanked but not removed. So quick work shows no bar, and a bar stays.
    """
    from IPython.display import display

    handle = None
    latest = 0, ""

    def draw(done: int, status: str) -> None:
        nonlocal handle
        html = f'{action} <progress value="{done}" max="{total}"></progress> {status}'
        bar = {"text/html": html, "text/plain": f"{action}: {status}"}
        if handle is None:
            handle = display(bar, raw=True, display_id=True)
        else:
            handle.update(bar, raw=True)

    draw_if_due = _now_and_then(draw, *_NOTEBOOK_WAITS)

    def show(done: int, status: str) -> None:
        nonlocal latest
        latest = done, status
        draw_if_due(done, status)

    try:
        yield show
    finally:
        if handle is not None:
            draw(*latest)


@contextmanager
def _log(action: str, total: int | None) -> Iterator[_Show]:
    yield _now_and_then(lambda done, status: say(f"{action}: {status}"), *_LOG_WAITS)


def _now_and_then(show: _Show, wait: float, longest_wait: float) -> _Show:
    """`show`, but only after a wait that doubles each time."""
    last = time.monotonic()

    def show_if_due(done: int, status: str) -> None:
        nonlocal last, wait
        if time.monotonic() - last >= wait:
            last, wait = time.monotonic(), min(2 * wait, longest_wait)
            show(done, status)

    return show_if_due
