"""Search stages: which third of its session a judgement falls in.

Times are counted in whole ticks, so that a time on a boundary always falls in the later third. Each
distinct text is read once, and the rest of the work is done on whole columns.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_files.tables import BadRow
from relctx_studies.importing.times.parsing import (
    DateOrder,
    TimeKind,
    read_in_one_order,
    read_time,
    zone_problem,
)
from relctx_studies.values import NOT_GIVEN, parse_numbers, spelling_key

TIME_ROLES = ["time", "session_start", "session_end"]

_LONGEST_GAP = 18 * 3600
"""Seconds between times of day. A longer gap may mean a short session that crosses midnight."""
_MIDNIGHT = "its session may cross midnight, so its times need dates; write minutes as 0:mm:ss"
_STAGES = np.array([None, "stage-1", "stage-2", "stage-3"], object)
_KIND_BITS = {kind: 1 << position for position, kind in enumerate(sorted(TimeKind))}
_CLOCK_BITS = [_KIND_BITS[TimeKind.CLOCK], _KIND_BITS[TimeKind.ZONED_CLOCK]]
_MOST_TICKS = 2**60
"""A longer span of times needs Python's own integers, which are slower."""

Integers = NDArray[np.int64]
Objects = NDArray[np.object_]
Ticks = NDArray[Any]


@dataclass
class Stages:
    """The stage of each row or None, and the rows whose times cannot be used.

    Two results are equal if their stages are.
    """

    by_row: list[str | None]
    bad_rows: list[BadRow] = field(compare=False)


class _Column(NamedTuple):
    """One column as it was read: each distinct text's seconds and kind, and each row's text."""

    seconds: list[Decimal]
    kinds: NDArray[np.uint8]
    codes: Integers


class _Times(NamedTuple):
    """One column of times. A row that has no time has the kind 0."""

    ticks: Ticks
    kinds: NDArray[np.uint8]
    """Each row's kind of time, as one of `_KIND_BITS`."""


def derive_stages(
    times: pd.DataFrame, sessions: Integers, order: DateOrder | None, path: str
) -> Stages:
    """Find each row's stage from the columns `TIME_ROLES` of `times`, which is indexed by line.

    `sessions` numbers each row's session, and holds -1 where that is unknown.
    """
    derive = partial(_derive, times, sessions)
    return read_in_one_order(derive, order, times, path, "the search stages depend")


def _derive(texts: pd.DataFrame, sessions: Integers, order: DateOrder) -> Stages:
    """Find the stages, reading dates in the given order."""
    problems = np.full(len(texts), None, object)
    read = [_read_column(texts[role], order, problems) for role in TIME_ROLES]
    (time, start, end), ticks_per_second = _in_ticks(read)
    is_alone = (sessions < 0) & (start.kinds > 0) & (end.kinds > 0)
    sessions = np.where(is_alone, sessions.max(initial=0) + 1 + np.arange(len(texts)), sessions)
    rows = np.flatnonzero((sessions >= 0) & pd.isna(problems))
    rows = rows[np.argsort(sessions[rows], kind="stable")]
    stages = np.zeros(len(texts), np.int8)
    if len(rows):
        columns = [_Times(each.ticks[rows], each.kinds[rows]) for each in (time, start, end)]
        firsts = np.flatnonzero(np.diff(sessions[rows], prepend=-1))
        stages[rows], problems[rows] = _session_stages(columns, firsts, ticks_per_second)
    is_bad = pd.notna(problems)
    bad_rows = list(map(BadRow, texts.index[is_bad].tolist(), problems[is_bad]))
    return Stages(_STAGES[stages].tolist(), bad_rows)


def _read_column(cells: pd.Series, order: DateOrder, problems: Objects) -> _Column:
    """Read a column of times. Record in `problems` why a row's text is no time."""
    codes, texts = pd.factorize(cells.to_numpy(object))
    numbers, doubts = _numbers_with_marks(texts)
    seconds, reasons = [Decimal(0)] * len(texts), np.full(len(texts), None, object)
    kinds = np.zeros(len(texts), np.uint8)
    for position, text in enumerate(texts):
        if text in doubts:
            reasons[position] = doubts[text]
        elif text in numbers:
            seconds[position], kinds[position] = numbers[text], _KIND_BITS[TimeKind.SECONDS]
        elif time := read_time(text, order):
            seconds[position], kinds[position] = time.seconds, _KIND_BITS[time.kind]
        elif spelling_key(text) not in NOT_GIVEN:
            reasons[position] = zone_problem(text) or (
                f'"{text}" is not a number of seconds, a time of day or a whole date'
            )
    is_new = pd.notna(reasons)[codes] & pd.isna(problems)
    problems[is_new] = reasons[codes[is_new]]
    return _Column(seconds, kinds, codes)


def _in_ticks(columns: list[_Column]) -> tuple[list[_Times], int]:
    """Count all times in one unit that makes them whole. Return them, and the ticks in a second."""
    fractions = [[seconds.as_integer_ratio() for seconds in column.seconds] for column in columns]
    per_second = math.lcm(*{denominator for _, denominator in chain(*fractions)})
    ticks = [
        [numerator * (per_second // denominator) for numerator, denominator in column_fractions]
        for column_fractions in fractions
    ]
    dtype = np.int64 if all(abs(tick) < _MOST_TICKS for tick in chain(*ticks)) else object
    times = [
        _Times(np.array(column_ticks, dtype)[column.codes], column.kinds[column.codes])
        for column_ticks, column in zip(ticks, columns, strict=True)
    ]
    return times, per_second


def _numbers_with_marks(texts: Objects) -> tuple[dict[str, Decimal], dict[str, str]]:
    """Read the numbers of a column that has commas, whose meaning only the whole column shows.

    Return them, and the reasons why some numbers are ambiguous.
    """
    if not any("," in text and ":" not in text for text in texts):
        return {}, {}
    marked = [text for text in texts if not text.strip("0123456789.,+-") and not text.isdigit()]
    numbers, reasons = parse_numbers(marked)
    return numbers, {
        text: reason for text, reason in reasons.items() if "," in text or text.count(".") == 1
    }


def _session_stages(
    columns: list[_Times], firsts: Integers, ticks_per_second: int
) -> tuple[NDArray[np.int8], Objects]:
    """Return each row's stage, from 1 to 3 or else 0, and its problem or None.

    The rows are sorted by session, and `firsts` holds the position of each session's first row.
    """
    time, start, end = columns
    sizes = np.diff(firsts, append=len(time.kinds))
    reasons = _session_problems(columns, firsts, sizes, _LONGEST_GAP * ticks_per_second)
    problems = np.array(list(reasons), object).repeat(sizes)
    starts = _bounds(start, time, firsts, sizes, np.minimum)
    ends = _bounds(end, time, firsts, sizes, np.maximum)
    is_timed = (time.kinds > 0) & pd.isna(problems)
    is_within = (starts <= time.ticks) & (time.ticks <= ends)
    problems[is_timed & ~is_within] = "its time lies outside its session's start and end"
    thrice_elapsed, length = 3 * (time.ticks - starts), ends - starts
    thirds = 1 + (thrice_elapsed >= length) + (thrice_elapsed >= 2 * length)
    stages = np.where(is_timed & is_within & (length > 0), thirds, 0).astype(np.int8)
    return stages, problems


def _bounds(
    bound: _Times, time: _Times, firsts: Integers, sizes: Integers, outer: np.ufunc
) -> Ticks:
    """Each row's own start or end, else the outermost of its session, else its outermost time.

    `outer` picks the outer of two times.
    """
    inner = np.maximum if outer is np.minimum else np.minimum

    def outermost(times: _Times) -> Ticks:
        innermost = inner.reduce(times.ticks, keepdims=True)
        return np.asarray(outer.reduceat(np.where(times.kinds > 0, times.ticks, innermost), firsts))

    is_given = np.logical_or.reduceat(bound.kinds > 0, firsts)
    of_sessions = np.where(is_given, outermost(bound), outermost(time))
    return np.where(bound.kinds > 0, bound.ticks, of_sessions.repeat(sizes))


def _session_problems(
    columns: list[_Times], firsts: Integers, sizes: Integers, longest_gap: int
) -> Iterator[str | None]:
    """Yield, for each session, the reason why its times cannot be compared, or None if they can."""
    of_rows = np.bitwise_or.reduce([column.kinds for column in columns])
    of_sessions = np.bitwise_or.reduceat(of_rows, firsts).tolist()
    for bits, first, size in zip(of_sessions, firsts.tolist(), sizes.tolist(), strict=True):
        if bits.bit_count() > 1:
            one, other, *_ = (kind for kind, bit in _KIND_BITS.items() if bits & bit)
            yield f"its session mixes {one} with {other}"
        elif bits in _CLOCK_BITS and _widest_gap(columns, slice(first, first + size)) > longest_gap:
            yield _MIDNIGHT
        else:
            yield None


def _widest_gap(columns: list[_Times], rows: slice) -> int:
    known = np.concatenate([column.ticks[rows][column.kinds[rows] > 0] for column in columns])
    return int(np.diff(np.sort(known)).max(initial=0))
