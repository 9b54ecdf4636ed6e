"""Recorded results of the real streams, whose reviews may not be passed on."""

import json
import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from osmlib.errors import InputError, unknown
from osmlib.project import project_path
from osmlib.runs.executing import execute
from osmlib.runs.grid import has_own_part, identity
from osmlib.runs.study import study_of
from osmlib.settings.executing import ExecutionSettings
from osmlib.settings.runs import RunSettings
from osmlib.stream.outline import Outline
from osmlib.stream.weeks import Stream

if TYPE_CHECKING:
    from osmlib.learning.scoring import Table

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class NotRecorded(InputError):
    """A run was asked for that is not recorded, and the reviews to compute it are not at hand."""


def reviews_folder() -> Path | None:
    """Where the user keeps the real streams, if they have them."""
    return Path(folder).expanduser() if (folder := os.environ.get("OSMLIB_STREAMS")) else None


def recorded(name: str) -> "Recording":
    """A recorded stream such as `yelp` or `strong`. Both studies take it in place of a prepared stream."""
    names = [manifest.parent.name for manifest in project_path("data").glob(f"*/{MANIFEST}")]
    if name not in names:
        raise unknown("recorded stream", name, names)
    return Recording(project_path("data") / name)


class Recording:
    """A stream's outline and the tables of its runs, which are found by their settings."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = json.loads((folder / MANIFEST).read_bytes())
        if (version := self.manifest["format_version"]) > FORMAT_VERSION:
            raise InputError(f"{folder} has format version {version}, which needs a newer osmlib.")

    @cached_property
    def outline(self) -> Outline:
        return Outline.model_validate(self.manifest["stream"])

    @property
    def fingerprint(self) -> str:
        return self.outline.fingerprint

    def has(self, run: RunSettings) -> bool:
        return not has_own_part(run) and identity(run) in self._table(run, "weeks")[1]

    def look_up(self, runs: Sequence[RunSettings], table: str, execution: ExecutionSettings) -> list["Table"]:
        """The table of each run. Runs that were not recorded are computed if the reviews are at hand."""
        lacking = [position for position, run in enumerate(runs) if table == "reviews" or not self.has(run)]
        computed = {}
        if lacking:
            stream = self._stream(runs[lacking[0]])
            for at, tables in execute(stream, [runs[position] for position in lacking], execution, table == "reviews"):
                computed[lacking[at]] = tables[table]
        return [
            computed[position] if position in computed else self.read(run, table) for position, run in enumerate(runs)
        ]

    def read(self, run: RunSettings, table: str) -> "Table":
        columns, rows = self._table(run, table)
        return {name: values[rows.get(identity(run), slice(0))] for name, values in columns.items()}

    def _table(self, run: RunSettings, table: str) -> tuple["Table", dict]:
        path = self.folder / f"{study_of(run).name}-{table}.parquet"
        return _read_table(path, path.stat().st_mtime_ns) if path.exists() else ({}, {})

    def _stream(self, wanted: RunSettings) -> Stream:
        from osmlib.runs.catalogue import RECIPES

        name, folder = self.outline.name, reviews_folder()
        if not RECIPES[name].is_at_hand(folder):
            raise NotRecorded(
                f"The {study_of(wanted).name} run with {identity(wanted)} was not recorded for {name}, and its reviews "
                "are not at hand. Set OSMLIB_STREAMS to the folder that holds them, or use your own."
            )
        stream = RECIPES[name].make(name, folder)
        if stream.fingerprint != self.fingerprint:
            raise InputError(f"The reviews in {folder} are not those from which {name} was recorded.")
        return stream


@lru_cache(maxsize=64)
def _read_table(path: Path, modified: int) -> tuple["Table", dict]:
    """The columns at full width, as a live run gives them, and the rows of each run."""
    stored = pd.read_parquet(path)
    widest = {"f": np.float64, "i": np.int64, "M": "datetime64[s]", "b": bool}
    columns = {
        name: c.to_numpy().astype(widest.get(c.dtype.kind, object)) for name, c in stored.drop(columns="run").items()
    }
    return columns, stored.groupby("run", observed=True).indices
