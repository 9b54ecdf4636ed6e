"""Sorts reviews into weeks through a scratch file, so that memory does not grow with the stream."""

import io
from collections import defaultdict
from datetime import date
from itertools import pairwise
from typing import IO

import polars as pl

from osmlib.errors import InputError

LONGEST_GAP_YEARS = 10
LONGEST_SPAN_YEARS = 50


class WeekSorter:
    """Takes batches of reviews in any order, and gives them back week by week."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._pieces: dict[date, list[tuple[int, int]]] = defaultdict(list)

    @property
    def mondays(self) -> list[date]:
        return sorted(self._pieces)

    def add(self, batch: pl.DataFrame) -> None:
        weeks = batch.with_columns(monday=pl.col("date").dt.date().dt.truncate("1w"))
        for (monday,), reviews in weeks.partition_by("monday", as_dict=True, include_key=False).items():
            piece = reviews.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getbuffer()
            self._pieces[monday].append((self._scratch.seek(0, io.SEEK_END), len(piece)))
            self._scratch.write(piece)
        if self._pieces and max(self._pieces).year - min(self._pieces).year > LONGEST_SPAN_YEARS:
            raise self._stray(
                f"The dates span more than {LONGEST_SPAN_YEARS} years", min(self._pieces), max(self._pieces)
            )

    def week(self, monday: date) -> pl.DataFrame:
        pieces = []
        for start, length in self._pieces[monday]:
            self._scratch.seek(start)
            pieces.append(pl.read_ipc_stream(self._scratch.read(length)))
        return pl.concat(pieces)

    def refuse_long_gaps(self) -> None:
        for before, after in pairwise(self.mondays):
            if (after - before).days > 365 * LONGEST_GAP_YEARS:
                raise self._stray(f"There is no review for more than {LONGEST_GAP_YEARS} years", before, after)

    def _stray(self, problem: str, *mondays: date) -> InputError:
        ends = [self.week(monday).row(0, named=True) for monday in mondays]
        first, last = (f"{end['date']:%Y-%m-%d} ({end['file']}, line {end['line']})" for end in ends)
        return InputError(f"{problem}, from {first} to {last}. Mend the stray date, or set start and end.")
