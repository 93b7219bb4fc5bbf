"""Kernels that are written, or go wrong, as people's are. Each runs in a process of its own."""

import atexit
import ctypes
import faulthandler
import hashlib
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from uuid import uuid4

import numpy as np
import psutil

from carambola._bench.built_in import NUMPY, PEERS

_pools = []


def right(*shots):
    return PEERS[NUMPY].play(3, 1)(*shots)


def a_right_kernel_with_a_long_name_that_prints(*shots):
    print("printed by Python")
    os.write(1, b"printed by C\n")
    return right(*shots)


def wrong(n, *others):
    return {"outcome": n * 0}


def short(n, *others):
    return {"outcome": n[1:]}


def crashing(*shots):
    faulthandler._sigsegv()  # It leaves no core file.


def exiting_on_200(*shots):
    return os._exit(7) if len(shots[0]) == 200 else right(*shots)


def noting_its_limits(*shots):
    import numba
    import polars

    limits = [numba.config.NUMBA_NUM_THREADS, polars.thread_pool_size()]
    limits.append(int(os.environ["OMP_NUM_THREADS"]))
    atexit.register(Path(f"limits-{limits[-1]}.json").write_text, json.dumps(limits))
    return wrong(*shots)


def noting_its_environment(*shots):
    Path("environment").write_text(json.dumps(dict(os.environ)))
    return right(*shots)


def noting_its_cpus(*shots):
    with Path("cpus").open("a") as notes:
        print(os.sched_getaffinity(0), file=notes)
    return right(*shots)


def noting_an_address(*shots):
    with Path("addresses").open("a") as notes:
        print(np.empty((4, len(shots[0])), np.int64).ctypes.data, file=notes)
    return right(*shots)


def noting_its_first_shot(*shots):
    with Path("firsts").open("a") as notes:
        print(*(column[0] for column in shots), file=notes)
    return right(*shots)


def hoarding_in_a_cycle(*shots):
    """Notes the memory of its process, less this turn's shots."""
    used = psutil.Process().memory_info().rss - sum(column.nbytes for column in shots)
    with Path("memory").open("a") as notes:
        print(len(shots[0]), used, file=notes)
    cycle = [shots, right(*shots)]
    cycle.append(cycle)
    return cycle[1]


def _start_helpers():
    """A pool, and an orphan that ignores SIGTERM. Notes every process.

    Only Linux can find an orphan that is also in a session of its own.
    """
    detached = sys.platform == "linux" and not Path("as on a Mac").exists()
    _pools.append(multiprocessing.get_context("fork").Pool(2))
    detach = "trap '' TERM; /bin/sleep 1000 >/dev/null 2>&1 & echo $!"
    orphan = subprocess.check_output(detach, shell=True, start_new_session=detached)
    pool = [child.pid for child in multiprocessing.active_children()]
    Path("draft").write_text(json.dumps([os.getppid(), os.getpid(), int(orphan), *pool]))
    Path("draft").rename("pids.json")


def on_a_pool(*shots):
    if not _pools:
        _start_helpers()
    return _pools[0].apply(right, shots)


def crashing_with_a_pool(*shots):
    _start_helpers()
    crashing()


def endless_with_a_pool(*shots):
    """It holds the GIL, as a compiled loop does, and is deaf to signals."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, signal.SIG_IGN)
    _start_helpers()
    ctypes.PyDLL(None).sleep(1000)


def spin_until(done):
    while not done():
        hashlib.sha256(bytes(10**6))  # It lets go of the GIL, as compiled threads do.


def spinning_a_while(*shots):
    """A file exists for as long as its thread spins."""

    def spin():
        end = time.monotonic() + 0.1
        spin_until(lambda: time.monotonic() > end)
        mark.unlink()

    played, mark = right(*shots), Path(f"spinning-{uuid4()}")
    mark.touch()
    threading.Thread(target=spin).start()
    return played


def start_spinning():
    helper = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    Path("helper").write_text(str(helper.pid))
