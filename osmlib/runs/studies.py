"""The two studies, as users call them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from osmlib.errors import InputError, unknown
from osmlib.runs.executing import execute
from osmlib.runs.grid import PLURALS, expand, names_in_tables
from osmlib.runs.recordings import Recording
from osmlib.runs.study import ACQUISITION, AVAILABILITY, Study
from osmlib.settings.executing import ExecutionSettings
from osmlib.settings.runs import RunSettings
from osmlib.stream.weeks import Stream

Source = Stream | Recording


def availability_study(
    stream: Source,
    strategies: Any = None,
    availabilities: Any = None,
    seeds: Any = None,
    *,
    table: str = "weeks",
    n_jobs: int = 1,
    **settings: Any,
) -> pd.DataFrame:
    """The 2018 study: learning from a budget of queries to an oracle that does not always answer.

    By default it runs the paper's four strategies at its 19 availabilities, with seed 0. Any setting, such as
    `learner` or `budget`, is a keyword, and a list of values widens the grid. `seeds` is a list or a count.

    The table `weeks` has a row for each run and scored week, `calibration` for each run and bin of confidence, and
    `reviews` for each run and review.
    """
    grid = {"strategies": strategies, "availabilities": availabilities, "seeds": seeds}
    return run_study(AVAILABILITY, stream, {**grid, **settings, "n_jobs": n_jobs}, table)


def acquisition_study(
    stream: Source,
    variants: Any = None,
    sizes: Any = None,
    seeds: Any = None,
    *,
    table: str = "weeks",
    n_jobs: int = 1,
    **settings: Any,
) -> pd.DataFrame:
    """The 2019 study: replacing a part of the feature space when a trigger fires.

    By default it runs the paper's five variants at its five sizes, with DDM and seed 0. Settings and tables are as in
    `availability_study`. The further table `terms` has the leading words that came in and went out at each swap.
    """
    grid = {"variants": variants, "sizes": sizes, "seeds": seeds}
    return run_study(ACQUISITION, stream, {**grid, **settings, "n_jobs": n_jobs}, table)


def run_study(study: Study, source: Source, parameters: Mapping[str, Any], table: str = "weeks") -> pd.DataFrame:
    if not isinstance(source, Source):
        raise InputError(f"A study takes a stream from osmlib.prepare, not a {type(source).__name__}.")
    if table not in (*study.tables, "reviews"):
        raise unknown("table", table, [*study.tables, "reviews"])
    grid = {name: value for name, value in parameters.items() if name not in ExecutionSettings.model_fields}
    execution = ExecutionSettings.checked(**{name: parameters[name] for name in parameters.keys() - grid.keys()})
    runs = expand(study, grid)
    given = [PLURALS.get(name, name) for name, value in grid.items() if value is not None]
    return collect(source, runs, [*study.columns, *given], table, execution)


def collect(
    source: Source,
    runs: Sequence[RunSettings],
    columns: Sequence[str],
    table: str,
    execution: ExecutionSettings,
    tags: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """One table of all the runs, in their order, led by their `tags` and by the settings named in `columns`."""
    if isinstance(source, Recording):
        parts = source.look_up(runs, table, execution)
    else:
        ready = {position: tables[table] for position, tables in execute(source, runs, execution, table == "reviews")}
        parts = [ready[position] for position in range(len(runs))]
    settings = {name: names_in_tables([getattr(run, name) for run in runs]) for name in columns}
    lengths = [len(next(iter(part.values()))) for part in parts]
    leading = pd.DataFrame({**(tags or {}), **settings}).take(np.repeat(np.arange(len(runs)), lengths))
    results = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    return leading.reset_index(drop=True).join(results)
