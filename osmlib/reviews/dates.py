"""Dates as people and programs write them, read a column at a time into UTC."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from zoneinfo import available_timezones

import polars as pl

from osmlib.errors import InputError

MOMENT = pl.Datetime("us")
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = [
    "jan january januar jänner janvier janv enero ene gennaio gen janeiro januari",
    "feb february februar février févr fév febrero febbraio fevereiro fev februari",
    "mar march märz mär mrz mars marzo março maart mrt",
    "apr april avril avr abril abr aprile",
    "may mai mayo maggio mag maio mei",
    "jun june juni juin junio giugno giu junho",
    "jul july juli juillet juil julio luglio lug julho",
    "aug august août agosto ago augustus",
    "sep sept september septembre septiembre settembre set setembro",
    "oct october oktober okt octobre octubre ottobre ott outubro out",
    "nov november novembre noviembre novembro",
    "dec december dezember dez décembre déc diciembre dic dicembre dezembro",
]
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
# Hours east of UTC. Abbreviations with rival meanings, such as IST, are left out.
_ZONES = {"": 0, "z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2}
_ZONES |= {"eet": 2, "eest": 3, "msk": 3, "sgt": 8, "hkt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "uhr": 0}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "h": 0}
_ZONES |= {"awst": 8, "nzst": 12, "nzdt": 13, "sast": 2, "brt": -3, "akst": -9, "akdt": -8, "hst": -10}

_CLOCK = (
    r"(?:t|(?-u:\b))(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?<fraction>[.,][0-9]+)?)?"
    r"\s*(?:(?<half>[ap])\.?m\b\.?)?\s*(?<zone>[a-z]+)?"
    r"\s*(?:(?<sign>[+-])(?<east>[0-9]{1,2}):?(?<east_minutes>[0-9]{2})?)?"
)
# Other ways to write a time or its zone, and the usual one.
_RESPELT = {
    r"(\b[0-9]{1,4}[-/.]\w+[-/.][0-9]{1,4}[ ,]+[0-9]{1,2})[.h]([0-9]{2})\b": "${1}:${2}",  # 31.1.2024 18.30
    r"([ ,][0-9]{1,2}:[0-9]{2})\.([0-9]{2})\b": "${1}:${2}",  # and its seconds
    r"([0-9]t[0-9]{2})([0-9]{2})([0-9]{2})": "${1}:${2}:${3}",  # 20240131T183000
    rf"\(({'|'.join(_ZONES)})\)": "${1}",
    "−": "-",
}
# A clock time and a zone such as America/New_York. Beside an offset, such a name adds nothing.
_IN_PLACE = (
    r"(?i)^(?<local>.*[\st][0-9]{1,2}:[0-9]{2}(?::[0-9.,]+)?(?:\s*[ap]m)?)[\s\[(]+(?<place>[a-z]+/[a-z_/-]+)[\])]?$"
)
_MONTH = rf"(?<month>{'|'.join(sorted(_MONTHS, key=len, reverse=True))})"
_DAY = r"(?<day>[0-9]{1,2})(?:st|nd|rd|th|er)?"
_YEAR = r"'?(?<year>[0-9]{4}|[0-9]{2})\b"
_GAP = r"[\s.,/-]*(?:(?:of|de)\s+)?"
# Spellings that show which number is the day. They may stand in a sentence: "Reviewed in Canada on May 3, 2020".
_SPELLINGS = [
    r"\b(?<year>[0-9]{4})\s*[-/.年년 ]\s*(?<month>[0-9]{1,2})\s*[-/.月월 ]\s*(?<day>[0-9]{1,2})(?:[^0-9]|$)",
    r"^(?<month>[0-9]{2}) (?<day>[0-9]{1,2}), (?<year>[0-9]{4})$",  # The Amazon files' own.
    r"^(?<year>[0-9]{4})(?<month>[0-9]{2})(?<day>[0-9]{2})$",
    rf"\b(?<year>[0-9]{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}\b",
    rf"\b{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}",
    rf"\b{_MONTH}{_GAP}{_DAY}[\s.,/-]+{_YEAR}",
]
_THREE_NUMBERS = r"\b(?<a>[0-9]{1,2})\s*[-/. ]\s*(?<b>[0-9]{1,2})\s*[-/. ]\s*(?<c>[0-9]{4}|[0-9]{2})\b"
_ISO_FORMATS = ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.fZ"]
_SERIAL_1970, _SERIAL_2100 = 25_569, 73_051
_FIRST_OLD_YEAR = 69  # POSIX reads the two-digit years 69 to 99 as 19xx.


@dataclass
class DateReader:
    """Reads the batches of one column, with one order of day and month for them all.

    `look_ahead` is asked for the orders that the rest of the source proves, if a batch needs one and proves none.
    """

    declared: str | None = None
    look_ahead: Callable[[], set[str]] = set
    proven: set[str] = field(default_factory=set)
    spelling: str = ""

    def read(self, values: pl.Series) -> pl.Series:
        """The moments in UTC, null where a value is no date."""
        moments = _moments(values, self._order)
        if not self.spelling and (readable := values.filter(moments.is_not_null())).len():
            first = moments.drop_nulls().dt.to_string("%Y-%m-%d")[0]
            self.spelling = "typed dates" if values.dtype.is_temporal() else f"dates like {readable[0]!r} ({first})"
        return moments

    def _order(self, numbers: pl.DataFrame) -> str:
        if self.declared:
            return self.declared
        example = numbers["value"][0]
        in_future = numbers["c"].is_between(date.today().year % 100 + 1, _FIRST_OLD_YEAR - 1)
        if 2 * in_future.sum() > in_future.len():
            raise InputError(f"Dates such as {example!r} would lie in the future. Set date_order to ymd, dmy or mdy.")
        self.proven |= _proven(numbers)
        open_dates = numbers.filter(pl.col("a") != pl.col("b"), pl.max_horizontal("a", "b") <= 12)["value"]
        if not self.proven and open_dates.len():
            self.proven = self.look_ahead()
            if len(self.proven) != 1:
                raise InputError(
                    f"Dates such as {open_dates[0]!r} could start with the day or with the month, and no other date "
                    "settles it. Set date_order to dmy or mdy."
                )
        if len(self.proven) > 1:
            raise InputError(
                "Some dates start with the day and others with the month. Correct them, or set date_order to dmy "
                "or mdy to drop those that do not fit."
            )
        return next(iter(self.proven), "dmy")

    def __str__(self) -> str:
        order = self.declared or next(iter(self.proven), None)
        return self.spelling + (f", {ORDERS[order]}" if order else "")


def looks_like_date(values: pl.Series) -> pl.Series:
    """Which values are dates, whatever the order of day and month."""
    return _moments(values, lambda _: "dmy").is_not_null() | _moments(values, lambda _: "mdy").is_not_null()


def from_parts(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    """Three columns as one spelling with the year first."""

    def whole(part: pl.Expr) -> pl.Expr:
        return part.cast(pl.Float64, strict=False).cast(pl.Int32, strict=False)

    month = pl.coalesce(whole(month).cast(pl.String), month.cast(pl.String))  # which may be a name
    return pl.concat_str(_in_full(whole(year)), month, whole(day), separator="-")


def same_days(one: pl.Series, other: pl.Series) -> bool:
    """Whether two columns spell the same days, in either order of day and month."""

    def days(values: pl.Series, order: str) -> pl.Series:
        return _moments(values, lambda _: order).dt.date()

    return any(days(one, order).equals(days(other, order)) for order in ("dmy", "mdy"))


def orders_proven(values: pl.Series) -> set[str]:
    """The orders that some value proves, as 31/01/2024 proves dmy."""
    proven: set[str] = set()

    def note(numbers: pl.DataFrame) -> str:
        proven.update(_proven(numbers))
        return "dmy"

    _moments(values, note)
    return proven


def _proven(numbers: pl.DataFrame) -> set[str]:
    def proves(day: str, month: str) -> bool:
        return bool((numbers[day].is_between(13, 31) & numbers[month].is_between(1, 12)).any())

    return {order for order, parts in {"dmy": "ab", "mdy": "ba"}.items() if proves(*parts)}


def _moments(values: pl.Series, order_of: Callable[[pl.DataFrame], str]) -> pl.Series:
    if isinstance(values.dtype, pl.Date | pl.Datetime):
        return values.cast(MOMENT)  # A zoned time is stored in UTC, and the cast keeps that.
    if values.dtype.is_numeric():
        return _from_numbers(values.cast(pl.Float64))
    texts = values.cast(pl.String).str.strip_chars()
    moments = pl.Series(dtype=MOMENT).extend_constant(None, texts.len())
    readers: list[Callable[[pl.Series], pl.Series]] = [
        _from_digits,
        _from_iso,
        lambda texts: _from_places(texts, order_of),
        lambda texts: _from_words(texts, order_of),
    ]
    for reader in readers:  # Each sees only what is still unread.
        unread = (moments.is_null() & texts.is_not_null()).arg_true()
        if unread.len():
            moments = moments.scatter(unread, reader(texts[unread]))
    return moments


def _from_digits(texts: pl.Series) -> pl.Series:
    return _from_numbers(texts.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False))


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Each way to write a date as one number has its own range of magnitudes."""
    number = pl.col("number")
    digits = number.cast(pl.Int64, strict=False).cast(pl.String)

    def since_1970(microseconds: pl.Expr) -> pl.Expr:
        return microseconds.round().cast(pl.Int64, strict=False).cast(MOMENT)

    moment = (
        pl.when(number.is_between(_SERIAL_1970, _SERIAL_2100))
        .then(since_1970(((number - _SERIAL_1970) * 86_400).round() * 1e6))
        .when(number.is_between(1900_01_01, 9999_12_31))
        .then(digits.str.to_datetime("%Y%m%d", time_unit="us", strict=False))
        .when(number.is_between(1900_01_01_000000, 2100_01_01_000000))
        .then(digits.str.to_datetime("%Y%m%d%H%M%S", time_unit="us", strict=False))
        .when((number == 0) | number.is_between(1e8, 2.534023008e11, closed="left"))
        .then(since_1970(number * 1e6))
    )
    for microseconds in (1e3, 1, 1e-3):  # Milliseconds, microseconds and nanoseconds.
        in_unit = (number * microseconds).is_between(2.5e14, 1e16)
        moment = moment.when(in_unit).then(since_1970(number * microseconds))
    return numbers.to_frame("number").select(moment).to_series()


def _from_iso(texts: pl.Series) -> pl.Series:
    # Without the check, %Y would take the 31 of 31-01-24 for a year.
    text = pl.when(pl.first().str.contains("^[0-9]{4}-")).then(pl.first())
    readings = [text.str.to_datetime(form, time_unit="us", strict=False, cache=False) for form in _ISO_FORMATS]
    return texts.to_frame().select(pl.coalesce(readings)).to_series()


def _from_words(texts: pl.Series, order_of: Callable[[pl.DataFrame], str]) -> pl.Series:
    plain = texts.str.normalize("NFKC").str.to_lowercase()
    for other, usual in _RESPELT.items():
        plain = plain.str.replace(other, usual)
    days = plain.str.replace(_CLOCK, " ").str.strip_chars()
    # A long column has few distinct days, however many distinct times it has.
    distinct = days.unique(maintain_order=True)
    midnights = days.replace_strict(distinct, _midnights(distinct, order_of), return_dtype=MOMENT)
    return midnights + _since_midnight(plain)


def _from_places(texts: pl.Series, order_of: Callable[[pl.DataFrame], str]) -> pl.Series:
    parts = texts.str.extract_groups(_IN_PLACE).struct.unnest()
    moments, places = pl.Series(dtype=MOMENT).extend_constant(None, texts.len()), parts["place"].str.to_lowercase()
    if named := set(places.drop_nulls().unique()):
        local = _from_words(parts["local"], order_of)
        for zone in (zone for zone in available_timezones() if zone.lower() in named):
            rows = (places == zone.lower()).arg_true()
            zoned = local[rows].dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
            moments = moments.scatter(rows, zoned.cast(MOMENT))
    return moments


def _midnights(days: pl.Series, order_of: Callable[[pl.DataFrame], str]) -> pl.Series:
    value = pl.col("value")
    parts = days.to_frame("value").select(
        value,
        *(
            pl.coalesce(
                value.str.extract(form, re.findall(r"\?<(\w+)>", form).index(part) + 1) for form in _SPELLINGS
            ).alias(part)
            for part in ("year", "month", "day")
        ),
        value.str.extract_groups(_THREE_NUMBERS).struct.unnest(),
    )
    open_order = pl.col("year").is_null() & pl.col("c").is_not_null()
    numbers = parts.filter(open_order).select(value, pl.col("a", "b", "c").cast(pl.Int32))
    if numbers.height:
        place = dict(zip(order_of(numbers), "abc", strict=True))
        parts = parts.with_columns(pl.coalesce(part, place[part[0]]) for part in ("year", "month", "day"))
    month = pl.col("month").replace({name: str(number) for name, number in _MONTHS.items()})
    written = pl.format("{}-{}-{}", _in_full(pl.col("year").cast(pl.Int32)), month, "day")
    return parts.select(written.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)).to_series()


def _in_full(year: pl.Expr) -> pl.Expr:
    return year + pl.when(year >= 100).then(0).when(year >= _FIRST_OLD_YEAR).then(1900).otherwise(2000)


def _since_midnight(texts: pl.Series) -> pl.Series:
    """The time of day less the zone's offset; null for an impossible time or an unknown zone."""

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    afternoon = (pl.col("half") == "p").cast(pl.Int64)
    hour = pl.when(pl.col("half").is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * afternoon)
    offset = (number("east") * 60 + number("east_minutes")) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    zone = pl.col("zone").fill_null("").replace_strict(_ZONES, default=None, return_dtype=pl.Int64) * 60
    minutes = hour * 60 + number("minute") - pl.when(pl.col("sign").is_null()).then(zone).otherwise(offset)
    fraction = pl.col("fraction").str.slice(1, 6).str.pad_end(6, "0").cast(pl.Int64).fill_null(0)
    possible = (hour <= 24) & (number("minute") < 60) & (number("second") <= 60)
    elapsed = pl.when(possible).then((minutes * 60 + number("second")) * 1_000_000 + fraction)
    return texts.str.extract_groups(_CLOCK).struct.unnest().select(elapsed.cast(pl.Duration("us"))).to_series()
