"""Progress and notices, on standard error."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any, ClassVar
from weakref import WeakSet

from carambola._base.streams import say
from carambola_kernels.jit import fork_lock

Advance = Callable[[int], None]

_SCREEN_WAIT, _FIRST_LOG_WAIT, _LONGEST_LOG_WAIT = 0.5, 5, 60  # Seconds.


def notice(enabled: bool, message: str) -> None:
    if enabled:
        say(message)


@contextmanager
def announcing_compiles(enabled: bool) -> Iterator[None]:
    """Say so, once, if a kernel has to be compiled rather than loaded."""
    with fork_lock:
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
    """After a wait, a bar on a screen, or in a log a line that is repeated ever less often."""
    if not enabled:
        yield lambda count: None
        return
    with fork_lock:
        from tqdm import tqdm  # `tqdm.auto` would warn in a notebook that has no widgets.

    class Bar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # No thread of its own.
        # Counted among the user's own bars, it would move the cursor.
        _instances: ClassVar[WeakSet[Any]] = WeakSet()

    Bar.set_lock(threading.RLock())  # The usual lock is a semaphore, which Ctrl-C would leak.
    on_screen = _is_screen()
    style = _on_screen() if on_screen else _in_log(total)
    many = total is None or total >= 10_000
    with Bar(
        desc=action, total=total, unit=f" {unit}", unit_scale=many, miniters=0, **style
    ) as bar:

        def advance(count: int) -> None:
            if bar.update(count) and not on_screen:
                bar.mininterval = min(2 * bar.mininterval, _LONGEST_LOG_WAIT)

        yield advance


def _is_screen() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


def _on_screen() -> dict[str, Any]:
    with suppress(AttributeError, OSError):
        if not all(os.get_terminal_size(sys.stderr.fileno())):  # tqdm would draw nothing.
            return {"delay": _SCREEN_WAIT, "ncols": 79, "nrows": 24}
    return {"delay": _SCREEN_WAIT, "dynamic_ncols": True}


def _in_log(total: int | None) -> dict[str, Any]:
    def write(text: str) -> None:
        if words := text.split():  # Without the padding that a screen would need.
            say(" ".join(words))

    status = "{percentage:.0f}%, {rate_noinv_fmt}, {remaining} left" if total else "{n:,}{unit}"
    return {
        "file": SimpleNamespace(write=write),
        "bar_format": "{desc}: " + status,
        "delay": _FIRST_LOG_WAIT,
        "mininterval": _FIRST_LOG_WAIT,
    }
