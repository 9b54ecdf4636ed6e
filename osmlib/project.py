"""Finds the book's sources, the notebooks and the recordings, in a checkout and in an installed wheel alike."""

from pathlib import Path


def project_path(name: str) -> Path:
    package = Path(__file__).parent
    installed = package / "_project"
    return (installed if installed.is_dir() else package.parent) / name
