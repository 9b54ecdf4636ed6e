"""Which of a week's reviews are kept, and in which order."""

from collections.abc import Sequence

import polars as pl
from xxhash import xxh3_64_intdigest

from osmlib.reviews.schedule import is_scheduled
from osmlib.settings.preparing import Part, StreamSettings

Dropped = list[tuple[str, pl.DataFrame]]


def select(reviews: pl.DataFrame, settings: StreamSettings, schedule: Sequence[Part]) -> tuple[pl.DataFrame, Dropped]:
    """The kept reviews in stream order with a column `hash`, and the places of the others by reason."""
    dropped: Dropped = []

    def keep(reason: str, condition: pl.Expr | pl.Series) -> None:
        nonlocal reviews
        mask = reviews.select(condition).to_series()
        if not mask.all():
            dropped.append((reason, reviews.select("file", "line").filter(~mask).sort("file", "line")))
            reviews = reviews.filter(mask)

    if schedule:
        keep("not in the schedule", is_scheduled(schedule))
    if settings.min_words > 1:
        enough = rf"^\s*(?:\S+\s+){{{settings.min_words - 1}}}\S"
        keep(f"shorter than {settings.min_words} words", pl.col("text").str.contains(enough))

    # Files come sorted by product or rating, so a hash of the text orders reviews of the same moment.
    hashes = pl.Series("hash", map(xxh3_64_intdigest, reviews["text"].cast(pl.Binary).to_list()), pl.UInt64)
    reviews = reviews.with_columns(hashes).sort("date", "hash", "stars", "reviewer", "product", "file", "line")
    is_new = pl.struct("date", "stars", "hash").is_first_distinct()
    if settings.duplicates == "reviewer":
        is_named = pl.col("reviewer").is_not_null() & pl.col("product").is_not_null()
        is_new = pl.when(is_named).then(pl.struct("date", "reviewer", "product").is_first_distinct()).otherwise(is_new)
    keep("a repeat", is_new)

    if settings.english_only:
        from osmlib.reviews.language import is_english

        keep("not in English", is_english(reviews["text"]))
    if settings.weekly_cap:
        # The hash's low half is as good as a random draw, and independent of the order, which its high half sets.
        keep(
            f"thinned to {settings.weekly_cap} a week", (pl.col("hash") % 2**32).rank("ordinal") <= settings.weekly_cap
        )
    return reviews, dropped
