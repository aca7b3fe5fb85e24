"""Search stages: which third of its session a judgement falls in."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from relctx_files.tables import BadRow
from relctx_studies.importing.times import (
    DateOrder,
    Kind,
    Time,
    possible_orders,
    read_time,
    unsettled_order,
)
from relctx_studies.values import NOT_GIVEN, doubtful_commas, spelling_key

TIME_ROLES = ["time", "session_start", "session_end"]
_LONGEST_GAP = 18 * 3600
"""Between times of day. With more, they would fit a session of a few hours across midnight."""


@dataclass
class Stages:
    by_line: dict[int, str] = field(default_factory=dict)
    bad_rows: list[BadRow] = field(default_factory=list)


class _Row(NamedTuple):
    line: int
    time: Time | None
    start: Time | None
    end: Time | None


def derive_stages(
    times: pd.DataFrame, sessions: Iterable[Hashable], order: DateOrder | None, path: str
) -> Stages:
    """Stages from the text of `TIME_ROLES`, indexed by line. A session of None is unknown."""
    sessions = list(sessions)
    texts = pd.unique(times.to_numpy().ravel())
    times = times.mask(times.isin([text for text in texts if spelling_key(text) in NOT_GIVEN]), "")
    orders = [order] if order else possible_orders(texts)
    readings = [_derive(times, sessions, each) for each in orders]
    if not readings or readings[0].by_line != readings[-1].by_line:
        raise unsettled_order(path, times, "the search stages depend")
    return readings[0]


def _derive(times: pd.DataFrame, sessions: list[Hashable], order: DateOrder) -> Stages:
    parsed = {text: read_time(text, order) for text in pd.unique(times.to_numpy().ravel()) if text}
    flaws = doubtful_commas(parsed) | {
        text: f'"{text}" is not a number of seconds, a time of day or a whole date'
        for text, time in parsed.items()
        if time is None
    }
    stages = Stages()
    by_session: dict[Hashable, list[_Row]] = defaultdict(list)
    for (line, *texts), session in zip(times.itertuples(), sessions, strict=True):
        if reason := next((flaws[text] for text in texts if text in flaws), None):
            stages.bad_rows.append(BadRow(line, reason))
            continue
        row = _Row(line, *map(parsed.get, texts))
        if session is not None or (row.start and row.end):
            by_session[line if session is None else session].append(row)
    for rows in by_session.values():
        for line, stage in _place(rows):
            if isinstance(stage, BadRow):
                stages.bad_rows.append(stage)
            else:
                stages.by_line[line] = stage
    return stages


def _place(rows: list[_Row]) -> Iterator[tuple[int, str | BadRow]]:
    """The stages of one session's rows. A session without length has none."""
    if flaw := _flaw([time for row in rows for time in row[1:] if isinstance(time, Time)]):
        yield from ((row.line, BadRow(row.line, flaw)) for row in rows)
        return
    logged = [row.time for row in rows if row.time]
    if not logged:
        return
    first = min([row.start for row in rows if row.start] or logged)
    last = max([row.end for row in rows if row.end] or logged)
    for line, time, own_start, own_end in rows:
        start, end = (own_start or first).seconds, (own_end or last).seconds
        if time and not start <= time.seconds <= end:
            yield line, BadRow(line, "its time lies outside its session's start and end")
        elif time and start < end:
            yield line, f"stage-{min(3, int(3 * (time.seconds - start) // (end - start)) + 1)}"


def _flaw(times: list[Time]) -> str | None:
    kinds = sorted({time.kind for time in times})
    if len(kinds) > 1:
        return f"its session mixes {kinds[0]} with {kinds[1]}"
    clock = sorted(time.seconds for time in times) if kinds == [Kind.CLOCK] else []
    if max((late - early for early, late in pairwise(clock)), default=Decimal()) > _LONGEST_GAP:
        return "its session may cross midnight, so its times need dates; write minutes as 0:mm:ss"
    return None
