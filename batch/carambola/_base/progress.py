"""Progress and notices, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TextIO

from carambola._base.streams import say
from carambola_kernels.jit import loading

Advance = Callable[[int], None]

# Seconds before the first update, and the most between later ones.
_SCREEN_WAITS = 0.5, 0.2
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
def progress_line(enabled: bool, action: str, total: int | None, unit: str) -> Iterator[Advance]:
    """After a wait, a line that is rewritten on a screen, or repeated ever less often in a log."""
    on_screen = _is_screen(sys.stderr)
    wait, longest_wait = _SCREEN_WAITS if on_screen else _LOG_WAITS
    started = shown_at = time.monotonic()
    done = width = 0

    def line() -> str:
        return f"{action}: {_status(done, total, unit, time.monotonic() - started)}"

    def advance(count: int) -> None:
        nonlocal done, shown_at, wait, width
        done += count
        if not enabled or time.monotonic() - shown_at < wait:
            return
        shown_at, wait = time.monotonic(), min(2 * wait, longest_wait)
        if on_screen:
            covering = line().ljust(width)
            width = len(covering)
            say(f"\r{covering}", end="")
        else:
            say(line())

    try:
        yield advance
    finally:
        if width:
            say(f"\r{line():{width}}")


def _is_screen(stream: TextIO | None) -> bool:
    in_notebook = type(stream).__module__.startswith("ipykernel")
    return in_notebook or (stream is not None and stream.isatty())


def _status(done: int, total: int | None, unit: str, seconds: float) -> str:
    rate = done / max(seconds, 1e-9)
    speed = f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"
    if not (total and done):
        return f"{done:,} {unit}, {speed} a second"
    left = timedelta(seconds=round((total - done) / rate))
    return f"{100 * done // total}%, {speed} {unit}/s, {left} left"
