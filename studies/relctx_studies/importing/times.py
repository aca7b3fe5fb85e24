"""Logged times, read as exact seconds."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

import pandas as pd
from dateutil import parser

from relctx_files.errors import InputError
from relctx_studies.values import as_number

_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?", re.I)
_NUMERIC_DATE = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](?:\d{4}|\d{2})(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}[/.-]\d")
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d[0-2]\d(?:[0-5]\d){1,2}")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


class Kind(StrEnum):
    """Times of different kinds cannot be compared."""

    SECONDS = "a number of seconds"
    CLOCK = "a time of day"
    LOCAL_DATE = "a date without a time zone"
    ZONED_DATE = "a date with a time zone"


class Time(NamedTuple):
    seconds: Decimal
    kind: Kind


def possible_orders(texts: Iterable[str]) -> list[DateOrder]:
    """Those under which every date can be read; just one if no date depends on it."""
    dates = list(filter(_depends_on_order, texts))
    orders = [order for order in DateOrder if all(_fits_order(date, order) for date in dates)]
    return orders if dates else orders[:1]


def unsettled_order(path: str, times: pd.DataFrame, consequence: str) -> InputError:
    line, date = next(
        (line, text)
        for line, *texts in times.itertuples()
        for text in texts
        if _depends_on_order(text)
    )
    return InputError(
        f'{path}, line {line}: the table does not settle whether "{date}" gives the day or the '
        f"month first, and {consequence} on it.\nGive --date-order dmy or --date-order mdy."
    )


def _depends_on_order(text: str) -> bool:
    return _NUMERIC_DATE.match(text) is not None


def _fits_order(text: str, order: DateOrder) -> bool:
    date = _NUMERIC_DATE.match(text)
    return date is None or int(date[2 if order is DateOrder.DMY else 1]) <= 12


def read_time(text: str, order: DateOrder) -> Time | None:
    """None if the text is not a time."""
    if _COMPACT_DATE.fullmatch(text):
        text = f"{text[:8]}T{text[8:]}"
    if (number := as_number(text)) is not None:
        return Time(number, Kind.SECONDS)
    if clock := _CLOCK.fullmatch(text):
        hours = int(clock[1])
        if clock[4]:
            hours = hours % 12 + (12 if clock[4].lower() == "p" else 0)
        seconds = Decimal((clock[3] or "0").replace(",", "."))
        return Time(3600 * hours + 60 * int(clock[2]) + seconds, Kind.CLOCK)
    date = _read_date(text, order)
    if date is None:
        return None
    elapsed = (date if date.tzinfo else date.replace(tzinfo=UTC)) - _EPOCH
    seconds = Decimal(elapsed // timedelta(microseconds=1)) / 1_000_000
    return Time(seconds, Kind.ZONED_DATE if date.tzinfo else Kind.LOCAL_DATE)


def _read_date(text: str, order: DateOrder) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    if not _fits_order(text, order):  # dateutil would quietly take the other order.
        return None
    day_first = order is DateOrder.DMY and not _YEAR_FIRST.match(text)
    try:
        # dateutil drops a zone that it does not know with only a warning, and fills a partial date
        # from its default. Two different defaults expose that.
        with warnings.catch_warnings(action="error"):
            one, other = (
                parser.parse(text, dayfirst=day_first, default=default)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        return None
    return one if one == other else None
