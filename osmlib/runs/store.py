"""Finished runs, kept in the cache under a key of the data, the settings and the code."""

from pathlib import Path
from typing import TYPE_CHECKING

from osmlib.runs.grid import has_own_part, identity
from osmlib.runs.study import study_of
from osmlib.settings.runs import RunSettings
from osmlib.stream import cache
from osmlib.stream.weeks import Stream

if TYPE_CHECKING:
    from osmlib.learning.scoring import Tables

CODE = cache.Code(
    *(f"{package}/**/*.py" for package in ("settings", "stream", "learning", "availability", "acquisition")),
    "runs/study.py",
    libraries=("numpy", "scipy", "scikit-learn", "river", "lemminflect", "vaderSentiment"),
)


class Store:
    """A run with a user's own part is never stored, for its code is not in the key."""

    def __init__(self, stream: Stream) -> None:
        outline = stream.outline
        self._folder, self.code = stream.home / "runs", CODE.current()
        self._context = (outline.fingerprint, outline.labelled_weeks, outline.change_points, self.code)

    def _path(self, run: RunSettings) -> Path:
        return self._folder / cache.digest(self._context, study_of(run).name, identity(run))

    def get(self, run: RunSettings) -> "Tables | None":
        if has_own_part(run) or (arrays := cache.load(self._path(run))) is None:
            return None
        tables: Tables = {}
        for name, array in arrays.items():
            table, column = name.split("/")
            tables.setdefault(table, {})[column] = array.to_numpy(zero_copy_only=False, writable=True)
        return tables

    def put(self, run: RunSettings, tables: "Tables") -> None:
        if not has_own_part(run):
            kept = study_of(run).tables
            cache.save(self._path(run), {f"{t}/{column}": values for t in kept for column, values in tables[t].items()})
