"""Computes the runs that the store lacks, on this machine's cores or on a cluster."""

import os
import threading
import time
import uuid
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

import joblib
from cachetools import LRUCache
from threadpoolctl import ThreadpoolController

from osmlib.errors import InputError
from osmlib.progress import with_progress
from osmlib.runs.store import Store
from osmlib.runs.study import set_up, study_of, unscored_weeks
from osmlib.settings.executing import ExecutionSettings
from osmlib.settings.runs import RunSettings
from osmlib.stream.outline import Outline
from osmlib.stream.weeks import Stream

if TYPE_CHECKING:
    from osmlib.learning.scoring import Tables

SHARED_BYTES = 128 * 2**20


def check(stream: Stream, runs: Sequence[RunSettings]) -> None:
    """Refuse a stream that is too short, or a part that does not exist, before any run starts."""
    for run in runs:
        _check_length(stream.outline, run)
        set_up(stream, run)


def _check_length(outline: Outline, run: RunSettings) -> None:
    if len(outline.class_counts) <= (unscored := unscored_weeks(outline, run)):
        raise InputError(
            f"The stream is too short to study ({outline.describe()}). "
            f"The first model takes {unscored} of its weeks, and at least one more must follow."
        )


def execute(
    stream: Stream, runs: Sequence[RunSettings], execution: ExecutionSettings, per_review: bool = False
) -> Iterator[tuple[int, "Tables"]]:
    """Each run's position and tables, as they become ready. A finished run is stored at once."""
    store = Store(stream)
    missing = []
    for position, run in enumerate(runs):
        if not per_review and (tables := store.get(run)):
            yield position, tables
        else:
            missing.append(position)
    if not missing:
        return
    check(stream, [runs[position] for position in missing])

    workers = _on_this_machine(stream)
    n_jobs = min(len(missing), joblib.effective_n_jobs(execution.n_jobs))
    if execution.scheduler:
        from osmlib.runs.cluster import on_cluster

        workers, n_jobs = on_cluster(stream, execution.scheduler), -1
    # A lone run shows its progress by the week.
    name, is_alone = f"{stream.outline.name}, {study_of(runs[0]).name}", len(missing) == 1 and not execution.scheduler
    watch = partial(with_progress, name=name, total=None, unit="week", shown=execution.progress and is_alone)
    with workers as source:
        compute = joblib.delayed(partial(_compute, source, uuid.uuid4().hex, per_review, watch))
        parallel = joblib.Parallel(n_jobs, return_as="generator_unordered", batch_size=1)
        # A grid ends on its costliest runs. Started first, they leave no worker idle at the end.
        finished = parallel(compute(position, runs[position]) for position in reversed(missing))
        for position, tables in with_progress(finished, name, len(missing), "run", execution.progress and not is_alone):
            store.put(runs[position], tables)
            yield position, tables


@contextmanager
def _on_this_machine(stream: Stream) -> Iterator[Any]:
    # joblib renews a worker whose memory has grown, as it does when weeks are mapped, and no task is lost by that.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    with joblib.parallel_config(backend="loky", initializer=_end_with_parent):
        yield stream


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for tasks for minutes."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _compute(
    source: Any, grid: str, per_review: bool, watch: Any, position: int, settings: RunSettings
) -> tuple[int, "Tables"]:
    stream = source if isinstance(source, Stream) else source.on_worker()
    run = set_up(stream, settings, _shared_within(grid, threading.get_ident()))
    # One thread a run is fastest, and makes sums come out the same with any number of workers.
    with _thread_pools().limit(limits=1):
        return position, run.run(per_review, watch)


@lru_cache(maxsize=4)
def _shared_within(grid: str, thread: int) -> LRUCache:
    return LRUCache(SHARED_BYTES, getsizeof=lambda array: min(array.nbytes, SHARED_BYTES))


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
