"""Logged times, read as exact seconds.

dateutil reads the dates. It and pandas take GMT+1 for an hour behind UTC, and neither reads CET,
Europe/Paris or an elapsed 25:10:00, so the time of day and its zone are read here.
"""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple, TypeVar

import pandas as pd
from dateutil import parser

from relctx_files.errors import InputError
from relctx_studies.importing.times.zones import UnknownZoneError, split_zone
from relctx_studies.values import as_number

_CLOCK = re.compile(
    r"(?<![\d:+-])(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?![\d:])"
    r"(?:\s*([ap])\.?m\b\.?)?",
    re.IGNORECASE,
)
_NAME_BEFORE_OFFSET = re.compile(
    r"\b(?:[A-Z]{1,5}|gmt|utc)(?=[-+]\d\d?(?::?\d\d)?(?:\s|$))(?<![AP]M)"
)
"""dateutil reads GMT+1 as POSIX does, an hour behind UTC. Those who write it mean ahead."""
_NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d{1,2})[/.-](\d{1,2})[/.-](?:\d{4}|\d{2})(?!\d)")
_YEAR_FIRST = re.compile(r"(?<![\d/.-])\d{4}[/.-]\d\d?[/.-]\d")
_ISO_START = re.compile(r"\d{4}-\d\d-\d\d|\d{8}T")
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d[0-2]\d(?:[0-5]\d){1,2}")
_LOCAL_EPOCH = datetime(1970, 1, 1)
_EPOCH = _LOCAL_EPOCH.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_LONGEST_TEXT = 120
_Result = TypeVar("_Result")


class DateOrder(StrEnum):
    """Whether a date such as 03/04/2025 gives the day or the month first."""

    DMY = "dmy"
    MDY = "mdy"


class TimeKind(StrEnum):
    """The way a time is written. Times of different kinds cannot be compared."""

    SECONDS = "a number of seconds"
    CLOCK = "a time of day"
    ZONED_CLOCK = "a time of day with a time zone"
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
    texts = (text for _, cells in times.items() for text in pd.unique(cells.to_numpy(object)))
    dates = list(filter(_NUMERIC_DATE.search, texts))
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
    date = _NUMERIC_DATE.search(text)
    return date is None or int(date[2 if order is DateOrder.DMY else 1]) <= 12


def read_time(text: str, order: DateOrder) -> Time | None:
    """Read a number of seconds, a time of day or a whole date. Return None for any other text."""
    try:
        return _read(text, order)
    except (ValueError, ArithmeticError, parser.UnknownTimezoneWarning):
        return None


def zone_problem(text: str) -> str | None:
    """The reason why `read_time` returned None, if that reason is the name of a time zone."""
    if len(text) <= _LONGEST_TEXT and (clock := _CLOCK.search(text)):
        try:
            split_zone(text[clock.end() :])
        except UnknownZoneError as error:
            return f'in "{text}", {error}'
    return None


def _read(text: str, order: DateOrder) -> Time | None:
    if len(text) > _LONGEST_TEXT:
        return None
    if _COMPACT_DATE.fullmatch(text):
        text = f"{text[:8]}T{text[8:]}"
    if _ISO_START.match(text):
        with suppress(ValueError):
            return _since_epoch(datetime.fromisoformat(text))
    if (number := as_number(text)) is not None:
        return Time(number, TimeKind.SECONDS)
    clock = _CLOCK.search(text)
    if clock is None:
        return _since_epoch(_read_date(_NAME_BEFORE_OFFSET.sub(" ", text), order))
    zone, rest = split_zone(text[clock.end() :])
    if date := f"{text[: clock.start()]} {rest}".strip():
        return _on_date(_read_date(date, order), _clock_seconds(clock), zone)
    if zone is None:
        return Time(_clock_seconds(clock), TimeKind.CLOCK)
    if (offset := zone.utcoffset(None)) is None:  # A place's offset depends on the date.
        return None
    return Time(_clock_seconds(clock) - int(offset.total_seconds()), TimeKind.ZONED_CLOCK)


def _clock_seconds(clock: re.Match[str]) -> Decimal:
    hours = int(clock[1])
    if clock[4]:
        hours = hours % 12 + (12 if clock[4].lower() == "p" else 0)
    return 3600 * hours + 60 * int(clock[2]) + Decimal((clock[3] or "0").replace(",", "."))


def _on_date(day: datetime, seconds: Decimal, zone: tzinfo | None) -> Time | None:
    """A time of day on a date. An hour that a change of the clocks repeats is no one time."""
    if day.tzinfo or day.time() != datetime.min.time() or seconds >= 24 * 3600:
        return None
    moment = day.replace(tzinfo=zone) + int(seconds * 1_000_000) * _MICROSECOND
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        return None
    return _since_epoch(moment)


def _since_epoch(moment: datetime) -> Time:
    elapsed = moment - (_EPOCH if moment.tzinfo else _LOCAL_EPOCH)
    seconds = Decimal(elapsed // _MICROSECOND) / 1_000_000
    return Time(seconds, TimeKind.ZONED_DATE if moment.tzinfo else TimeKind.LOCAL_DATE)


@lru_cache(maxsize=4096)
def _read_date(text: str, order: DateOrder) -> datetime:
    """Read a whole date, or raise an error. dateutil is slow, but a log has few different days.

    dateutil drops an unknown time zone with only a warning, so warnings are made errors. It also
    completes a partial date from its default, which parsing with two defaults reveals.
    """
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if not _fits_order(text, order):  # dateutil would quietly take the other order.
        raise ValueError(text)
    day_first = order is DateOrder.DMY and not _YEAR_FIRST.search(text)
    with warnings.catch_warnings(action="error"):
        one, other = (
            parser.parse(text, dayfirst=day_first, default=default)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    if one != other:
        raise ValueError(text)
    return one
