"""Prepares and studies a file the size of Yelp's, and one a tenth of it. Needs about 25 GB of scratch space."""

import argparse
import shutil
import tempfile
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
from measuring import job, measure, print_row

WEEKS = 500
CHUNK = 100_000
SYLLABLES = pl.Series([consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"])


def write_reviews(real: pl.DataFrame, count: int, path: Path) -> None:
    """JSON lines in Yelp's layout and in no date order. Two invented words a review keep the vocabulary growing."""
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for first in range(0, count, CHUNK):
            size = min(CHUNK, count - first)
            drawn = real[rng.integers(len(real), size=size)]
            words = [
                pl.concat_str([SYLLABLES[rng.integers(len(SYLLABLES), size=size)] for _ in range(length)])
                for length in (3, 4)
            ]
            moments = pl.lit(datetime(2009, 1, 5)) + pl.duration(
                seconds=pl.Series(rng.integers(WEEKS * 7 * 86_400, size=size))
            )
            drawn.select(
                review_id=pl.format("r{}", pl.int_range(first, first + size)),
                user_id=pl.format("u{}", pl.Series(rng.integers(10**6, size=size))),
                business_id=pl.format("b{}", pl.Series(rng.integers(10**5, size=size))),
                stars=pl.col("stars").cast(float),
                useful=0,
                funny=0,
                cool=0,
                text=pl.concat_str(words[0], "text", words[1], separator=" "),
                date=moments.dt.strftime("%F %T"),
            ).write_ndjson(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("streams", type=Path, help="the folder with the three real streams")
    parser.add_argument("--reviews", type=int, default=5_000_000)
    arguments = parser.parse_args()
    print_row("Reviews", "File GB", "Step", "CPU s", "Wall s", "Peak MiB", "Cache GB", header=True)
    with tempfile.TemporaryDirectory() as scratch:
        path, cache = Path(scratch, "review.json"), Path(scratch, "cache")
        for count in (arguments.reviews // 10, arguments.reviews):
            write_reviews(
                pl.concat(
                    pl.read_parquet(file, columns=["stars", "text"]).cast({"stars": int})
                    for file in sorted(arguments.streams.glob("*.parquet"))
                ),
                count,
                path,
            )
            runs = {f"one 2018 run at α = {each}": job("one_run", path, each) for each in (0.1, 0.3)}
            for step, command in ({"prepare": job("whole_file", path)} | runs).items():
                figures = measure(command, cache)
                stored = sum(file.stat().st_size for file in cache.rglob("*") if file.is_file())
                times = (figures["cpu_s"], figures["wall_s"], round(figures["largest_mib"]))
                print_row(f"{count:,}", path.stat().st_size / 1e9, step, *times, stored / 1e9)
            shutil.rmtree(cache)


if __name__ == "__main__":
    main()
