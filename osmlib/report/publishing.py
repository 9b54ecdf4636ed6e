"""Puts a finished book and its tables in place, without touching anything that is not the book's."""

import json
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from osmlib.errors import InputError
from osmlib.report.request import Request
from osmlib.runs.experiments import EXPERIMENTS
from osmlib.runs.grid import has_own_part
from osmlib.runs.recorder import provenance
from osmlib.runs.recordings import FORMAT_VERSION, MANIFEST

FOLDERS = ("html", "results")
CONTENTS = ".osmlib-files"  # lists what a build wrote, which the next may replace


def write_results(request: Request, folder: Path) -> None:
    """The weekly table of each experiment, and what they were computed from."""
    for name in EXPERIMENTS:
        # Runs with a user's own part are not cached, and of those only the main grids are worth computing again.
        is_uncached = any(has_own_part(run) for _, runs in request.plan(name) for _, run in runs)
        if (name in ("grid", "variants") or not is_uncached) and len(table := request.results(name)):
            table.to_parquet(folder / f"{name}.parquet", index=False, compression="zstd")
    manifest = {
        "format_version": FORMAT_VERSION,
        "computed_with": [provenance()],
        "parameters": {name: value for name, value in request.parameters.items() if name != "data"},
        "fingerprints": {name: subject.outline.fingerprint for name, subject in request.subjects.items()},
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1, default=str), encoding="utf-8")


def check_destination(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for folder in (out / name for name in FOLDERS):
        if folder.exists() and not (folder / CONTENTS).exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} is not from an earlier book, and would be replaced. Choose another --out.")


def _files(folder: Path) -> set[str]:
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file() or file.is_symlink()}


def publish(built: Mapping[str, Path], out: Path) -> None:
    """Replace each folder in `out` by a rename. Files that the user has added to the old one are carried over."""
    check_destination(out)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=out) as scratch:
        for name, source in built.items():
            new, old = Path(shutil.copytree(source, Path(scratch, name))), out / name
            (new / CONTENTS).write_text("\n".join([CONTENTS, *sorted(_files(new))]), encoding="utf-8")
            written = (old / CONTENTS).read_text(encoding="utf-8").splitlines() if (old / CONTENTS).exists() else []
            for added in _files(old) - set(written):
                (new / added).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(old / added, new / added, follow_symlinks=False)
        for name in built:
            if (out / name).exists():
                (out / name).rename(Path(scratch, f"old-{name}"))
            Path(scratch, name).rename(out / name)
