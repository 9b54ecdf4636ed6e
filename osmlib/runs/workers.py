"""Worker processes on this machine. joblib keeps them from one grid to the next."""

import gc
import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import joblib
from joblib.externals.loky import process_executor

from osmlib.stream.weeks import Stream


@contextmanager
def on_this_machine(stream: Stream, code: str) -> Iterator[Stream]:
    """Within this, joblib uses workers that were started under the same `code`, so none holds an outdated module."""
    with joblib.parallel_config(backend="loky", initializer=_start, initargs=(os.getpid(), code)):
        yield stream


def _start(parent: int, code: str) -> None:
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    # joblib would take mapped weeks for a leak, and start the worker again.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    # Imports make many objects and no garbage.
    gc.disable()
    import_module("osmlib.availability.loop")
    gc.freeze()
    gc.enable()


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would otherwise wait for tasks for minutes."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
