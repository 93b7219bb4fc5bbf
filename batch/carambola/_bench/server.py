"""A kernel's own process: it imports the kernel, and takes a turn whenever it is asked."""

import gc
import importlib
import mmap
import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from multiprocessing.connection import Connection

import pyarrow as pa

from carambola._base.errors import InputError
from carambola._bench.trial import Trial
from carambola._bench.turn import take_turn


class Message(Enum):
    TAKE_TURN = auto()
    FINISH = auto()
    USERS_CODE_BEGINS = auto()
    USERS_CODE_ENDS = auto()


def serve(connection: Connection, trial_file: int) -> None:
    """Each request is answered by its result or an `InputError`."""
    name, spec, has_timeout = connection.recv()

    @contextmanager
    def watched() -> Iterator[None]:
        if has_timeout:  # Otherwise there is no need to wake our process as the clock starts.
            connection.send(Message.USERS_CODE_BEGINS)
        yield
        connection.send(Message.USERS_CODE_ENDS)

    try:
        with watched():
            play = spec.load()
        connection.send(None)
        while connection.recv() is Message.TAKE_TURN:
            turn = take_turn(name, play, _collect(trial_file), watched=watched)
            gc.collect()  # While it waits, a kernel holds no shots and no result.
            pa.default_memory_pool().release_unused()
            connection.send(turn)
    except InputError as error:
        connection.send(error)


def _collect(trial_file: int) -> Trial:
    with mmap.mmap(trial_file, 0, access=mmap.ACCESS_READ) as mapped:
        trial: Trial = pickle.loads(mapped)
    os.ftruncate(trial_file, 0)  # So that it is never written to disk during a turn.
    return trial


def main(socket: int, trial_file: int) -> None:
    importlib.import_module("numba")  # Before a user's numba.py could hide it.
    gc.freeze()  # Or else the collection after each turn would go through all these libraries.
    with suppress(EOFError, ConnectionError):  # Our process is gone.
        serve(Connection(socket), trial_file)
