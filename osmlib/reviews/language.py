"""Telling English reviews from the rest."""

import polars as pl

# The detector refuses control characters and Unicode's non-characters.
_REFUSED = r"[\p{Cc}\p{Noncharacter_Code_Point}]"


def is_english(texts: pl.Series) -> pl.Series:
    """Whether English is each text's main language, by Compact Language Detector 2. A text without words has none.

    >>> is_english(pl.Series(["The room was quiet and clean.", "Das Zimmer war ruhig und sauber.", "👍"])).to_list()
    [True, False, False]
    """
    import pycld2

    def main_language(text: str) -> str:
        # Without bestEffort, most texts of a few words are left undecided.
        _, _, languages = pycld2.detect(text, isPlainText=True, bestEffort=True)
        return languages[0][1]

    accepted = texts.fill_null("").str.replace_all(_REFUSED, " ")
    return pl.Series(texts.name, [main_language(text) == "en" for text in accepted], pl.Boolean)
