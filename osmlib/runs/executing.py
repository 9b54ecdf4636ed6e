"""Computes the runs that the store lacks, on this machine's cores or on a cluster."""

import threading
import uuid
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

import joblib
from cachetools import LRUCache
from threadpoolctl import ThreadpoolController

from osmlib.errors import InputError
from osmlib.progress import with_progress
from osmlib.runs.grid import has_own_part
from osmlib.runs.store import Store
from osmlib.runs.study import set_up, study_of, unscored_weeks
from osmlib.runs.workers import on_this_machine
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

    wanted, grid = [runs[position] for position in missing], uuid.uuid4().hex
    n_jobs = min(len(missing), joblib.effective_n_jobs(execution.n_jobs))
    # A user's own code may have been edited since the last grid.
    workers: Any = on_this_machine(stream, grid if any(map(has_own_part, wanted)) else store.code)
    if execution.scheduler:
        from osmlib.runs.cluster import on_cluster

        check(stream, wanted)  # before the stream travels
        workers, n_jobs = on_cluster(stream, execution.scheduler), -1
    # A lone run shows its progress by the week.
    name, is_alone = f"{stream.outline.name}, {study_of(runs[0]).name}", len(missing) == 1 and not execution.scheduler
    watch = partial(with_progress, name=name, total=None, unit="week", shown=execution.progress and is_alone)
    with workers as source:
        # A worker checks the runs, so that it need not wait while this process loads the same libraries.
        joblib.Parallel(n_jobs)([joblib.delayed(check)(stream, wanted)])
        compute = joblib.delayed(partial(_compute, source, grid, per_review, watch))
        parallel = joblib.Parallel(n_jobs, return_as="generator_unordered", batch_size=1)
        # A grid ends on its costliest runs. Started first, they leave no worker idle at the end.
        finished = parallel(compute(position, runs[position]) for position in reversed(missing))
        for position, tables in with_progress(finished, name, len(missing), "run", execution.progress and not is_alone):
            store.put(runs[position], tables)
            yield position, tables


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
