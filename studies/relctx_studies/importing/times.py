"""Logged times, read as exact seconds."""

import re
import warnings
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple, TypeVar

import pandas as pd
from dateutil import parser

from relctx_files.errors import InputError
from relctx_studies.values import as_number

_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?", re.I)
_NUMERIC_DATE = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](?:\d{4}|\d{2})(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}[/.-]\d")
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d[0-2]\d(?:[0-5]\d){1,2}")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_Result = TypeVar("_Result")


class DateOrder(StrEnum):
    """Whether a date such as 03/04/2025 gives the day or the month first."""

    DMY = "dmy"
    MDY = "mdy"


class TimeKind(StrEnum):
    """The way a time is written. Times of different kinds cannot be compared."""

    SECONDS = "a number of seconds"
    CLOCK = "a time of day"
    LOCAL_DATE = "a date without a time zone"
    ZONED_DATE = "a date with a time zone"


class Time(NamedTuple):
    seconds: Decimal
    kind: TimeKind


def read_in_one_order(
    read: Callable[[DateOrder], _Result],
    order: DateOrder | None,
    times: pd.DataFrame,
    path: str,
    consequence: str,
) -> _Result:
    """Call `read` with the order of day and month, which is `order` or follows from `times`.

    If the dates allow both orders, `read` is called with each, and different results are refused.
    `times` is indexed by line. `consequence` names what depends on the order, for the message.
    """
    dates = list(filter(_NUMERIC_DATE.match, pd.unique(times.to_numpy().ravel())))
    if order or not dates:
        return read(order or DateOrder.DMY)
    results = [read(each) for each in DateOrder if all(_fits_order(date, each) for date in dates)]
    if results and results[0] == results[-1]:
        return results[0]
    line = times.index[(times == dates[0]).any(axis="columns")][0]
    raise InputError(
        f'{path}, line {line}: the table does not show whether "{dates[0]}" gives the day or the '
        f"month first, and {consequence} on it.\nGive --date-order dmy or --date-order mdy."
    )


def _fits_order(text: str, order: DateOrder) -> bool:
    """Whether the month is at most 12 when the text is read in this order."""
    date = _NUMERIC_DATE.match(text)
    return date is None or int(date[2 if order is DateOrder.DMY else 1]) <= 12


def read_time(text: str, order: DateOrder) -> Time | None:
    """Read a number of seconds, a time of day or a whole date. Return None for any other text."""
    if _COMPACT_DATE.fullmatch(text):
        text = f"{text[:8]}T{text[8:]}"
    if (number := as_number(text)) is not None:
        return Time(number, TimeKind.SECONDS)
    if clock := _CLOCK.fullmatch(text):
        hours = int(clock[1])
        if clock[4]:
            hours = hours % 12 + (12 if clock[4].lower() == "p" else 0)
        seconds = Decimal((clock[3] or "0").replace(",", "."))
        return Time(3600 * hours + 60 * int(clock[2]) + seconds, TimeKind.CLOCK)
    date = _read_date(text, order)
    if date is None:
        return None
    elapsed = (date if date.tzinfo else date.replace(tzinfo=UTC)) - _EPOCH
    seconds = Decimal(elapsed // timedelta(microseconds=1)) / 1_000_000
    return Time(seconds, TimeKind.ZONED_DATE if date.tzinfo else TimeKind.LOCAL_DATE)


def _read_date(text: str, order: DateOrder) -> datetime | None:
    """Read a whole date, with or without a time. Return None for any other text.

    dateutil drops an unknown time zone with only a warning, so warnings are made errors. It also
    completes a partial date from its default, which parsing with two defaults reveals.
    """
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    if not _fits_order(text, order):  # dateutil would quietly take the other order.
        return None
    day_first = order is DateOrder.DMY and not _YEAR_FIRST.match(text)
    try:
        with warnings.catch_warnings(action="error"):
            one, other = (
                parser.parse(text, dayfirst=day_first, default=default)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        return None
    return one if one == other else None
