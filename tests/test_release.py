"""Slow checks of what is committed, for `make release-check`."""

import filecmp
import shutil
import subprocess
import sys

import pytest
from making import run_osmlib

from osmlib.project import project_path

pytestmark = pytest.mark.release
ROOT = project_path("")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on the PATH")


def test_installs_from_git_and_conda_build_identical_tables_from_cold_caches(tmp_path):
    conda = program("micromamba", "mamba", "conda")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "git"], check=True)
    install = ["install", "-q", "-c", ROOT / "constraints.txt", f"git+{ROOT.as_uri()}"]
    subprocess.run([tmp_path / "git/bin/python", "-m", "pip", *install], check=True)
    subprocess.run(
        [conda, "env", "create", "-q", "-y", "-p", tmp_path / "conda", "-f", "environment.yml"], cwd=ROOT, check=True
    )

    for name in ("git", "conda"):
        (folder := tmp_path / f"empty-{name}").mkdir()
        options = {"cwd": folder, "python": tmp_path / name / "bin/python", "OSMLIB_HOME": str(folder / "cache")}
        run_osmlib("book", **options)
        run_osmlib("lab", "--show-config", **options)
        assert (folder / "osmlib-lab/explore.ipynb").exists()
    first, second = (tmp_path / f"empty-{name}/_build/results" for name in ("git", "conda"))
    tables = [file.name for file in first.iterdir() if file.suffix in (".csv", ".parquet")]
    assert len(tables) > 50 and filecmp.cmpfiles(first, second, tables, shallow=False)[0] == tables


def test_the_workflow_passes_actionlint():
    subprocess.run([program("actionlint"), *ROOT.glob(".github/workflows/*.yml")], check=True)
