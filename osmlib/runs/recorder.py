"""Writes the recordings: every run that the published book asks of a recorded stream."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from osmlib.errors import InputError, unknown
from osmlib.learning.scoring import Tables
from osmlib.runs.catalogue import RECIPES
from osmlib.runs.executing import execute
from osmlib.runs.experiments import RECORDED_STREAMS, recorded_runs
from osmlib.runs.grid import identity
from osmlib.runs.recordings import FORMAT_VERSION, MANIFEST, Recording
from osmlib.runs.study import ACQUISITION, AVAILABILITY, study_of
from osmlib.settings.executing import ExecutionSettings
from osmlib.settings.runs import RunSettings
from osmlib.stream import cache
from osmlib.stream.weeks import Stream

LIBRARIES = ("osmlib", "numpy", "scipy", "scikit-learn", "river", "lemminflect", "vaderSentiment")


def record(reviews: Path, out: Path, names: Sequence[str], only_missing: bool, execution: ExecutionSettings) -> None:
    """Record the named streams, or all. Finished runs wait in the cache, so an interrupted recording resumes."""
    for name in names or RECORDED_STREAMS:
        if name not in RECORDED_STREAMS:
            raise unknown("recorded stream", name, RECORDED_STREAMS)
        if not RECIPES[name].is_at_hand(reviews):
            raise InputError(f"{reviews} lacks a file that {name} is made from: amazon, yelp or tripadvisor.parquet.")
    for name in names or RECORDED_STREAMS:
        record_stream(RECIPES[name].make(name, reviews), recorded_runs(name), out / name, only_missing, execution)


def record_stream(
    stream: Stream, runs: Sequence[RunSettings], folder: Path, only_missing: bool, execution: ExecutionSettings
) -> None:
    before = Recording(folder) if only_missing and (folder / MANIFEST).exists() else None
    results: dict[int, Tables] = {}
    if before and before.fingerprint == stream.fingerprint:
        for position, run in enumerate(runs):
            if before.has(run):
                results[position] = {table: before.read(run, table) for table in study_of(run).tables}
    computed_with = before.manifest["computed_with"] if before and results else []
    lacking = [position for position in range(len(runs)) if position not in results]
    if lacking and provenance() not in computed_with:
        computed_with.append(provenance())
    results |= {
        lacking[at]: tables for at, tables in execute(stream, [runs[position] for position in lacking], execution)
    }

    for study in (AVAILABILITY, ACQUISITION):
        for table in study.tables:
            path = folder / f"{study.name}-{table}.parquet"
            parts = {identity(run): results[at][table] for at, run in enumerate(runs) if study_of(run) is study}
            if parts:
                _write_table(path, pd.concat({run: pd.DataFrame(part) for run, part in parts.items()}, names=["run"]))
            else:
                path.unlink(missing_ok=True)
    manifest = {
        "format_version": FORMAT_VERSION,
        "computed_with": computed_with,
        "stream": stream.outline.model_dump(mode="json"),
    }
    with cache.replacing(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest) + "\n", encoding="utf-8")


def _write_table(path: Path, table: pd.DataFrame) -> None:
    table = table.reset_index("run").astype({"run": "category"})
    scores = table.select_dtypes("float").columns.tolist()
    table = table.astype(dict.fromkeys(scores, np.float32) | dict.fromkeys(table.select_dtypes("int"), np.int32))
    with cache.replacing(path) as draft:
        plain = [column for column in table if column not in scores]
        table.to_parquet(draft, index=False, compression="zstd", use_dictionary=plain, use_byte_stream_split=scores)


def provenance() -> dict[str, str]:
    describe = ["git", "-C", str(cache.PACKAGE), "describe", "--always", "--dirty", "--abbrev=12"]
    is_checkout = (cache.PACKAGE.parent / ".git").exists() and shutil.which("git")
    commit = subprocess.run(describe, capture_output=True, text=True).stdout.strip() if is_checkout else ""
    return {"commit": commit or "unknown", "python": sys.version.split()[0]} | {
        name: version(name) for name in LIBRARIES
    }
