"""Opens JupyterLab on a working copy of the notebooks."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from osmlib.project import project_path


def copy_notebooks(folder: Path) -> None:
    """Add the notebooks that the folder lacks. One that is there may hold the user's edits, and stays."""
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in project_path("notebooks").glob("*.ipynb"):
        if not os.path.lexists(folder / notebook.name):
            shutil.copyfile(notebook, folder / notebook.name)


def open_lab(folder: Path, options: Sequence[str]) -> None:
    """Become JupyterLab, with its own defaults: a token, and loopback only."""
    copy_notebooks(folder)
    os.chdir(folder)
    environment = os.environ | {"JUPYTER_PATH": str(Path(sys.prefix, "share", "jupyter"))}
    os.execve(sys.executable, [sys.executable, "-m", "jupyterlab", "explore.ipynb", *options], environment)
