"""The one progress bar."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def with_progress(items: Iterable[T], name: str, total: int | None, unit: str, shown: bool = True) -> Iterable[T]:
    """A text bar, since widgets do not survive in a built page. Short jobs show none, and a log gets few lines."""
    live = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(
        items, name, total, unit=unit, delay=1.5, mininterval=0.3 if live else 10, smoothing=0, disable=not shown
    )
