"""Search stages: which third of its session a judgement falls in."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from relctx_files.tables import BadRow
from relctx_studies.importing.times import DateOrder, Time, TimeKind, read_in_one_order, read_time
from relctx_studies.values import NOT_GIVEN, doubtful_commas, spelling_key

TIME_ROLES = ["time", "session_start", "session_end"]
_LONGEST_GAP = 18 * 3600
"""Seconds between times of day. A longer gap may mean a short session that crosses midnight."""


@dataclass
class Stages:
    """The stage of each line that has one, and the rows whose times cannot be used.

    Two results are equal if their stages are.
    """

    by_line: dict[int, str] = field(default_factory=dict)
    bad_rows: list[BadRow] = field(default_factory=list, compare=False)


class _Row(NamedTuple):
    line: int
    time: Time | None
    start: Time | None
    end: Time | None


def derive_stages(
    times: pd.DataFrame, sessions: Iterable[Hashable], order: DateOrder | None, path: str
) -> Stages:
    """Find each row's stage from the columns `TIME_ROLES` of `times`, which is indexed by line.

    `sessions` identifies each row's session, and holds None where that is unknown.
    """
    sessions = list(sessions)
    texts = pd.unique(times.to_numpy().ravel())
    times = times.mask(times.isin([text for text in texts if spelling_key(text) in NOT_GIVEN]), "")
    derive = partial(_derive, times, sessions)
    return read_in_one_order(derive, order, times, path, "the search stages depend")


def _derive(times: pd.DataFrame, sessions: list[Hashable], order: DateOrder) -> Stages:
    """Find the stages, reading dates in the given order."""
    parsed = {text: read_time(text, order) for text in pd.unique(times.to_numpy().ravel()) if text}
    problems = doubtful_commas(parsed) | {
        text: f'"{text}" is not a number of seconds, a time of day or a whole date'
        for text, time in parsed.items()
        if time is None
    }
    stages = Stages()
    by_session: dict[Hashable, list[_Row]] = defaultdict(list)
    for (line, *texts), session in zip(times.itertuples(), sessions, strict=True):
        if reason := next((problems[text] for text in texts if text in problems), None):
            stages.bad_rows.append(BadRow(line, reason))
            continue
        row = _Row(line, *map(parsed.get, texts))
        if session is not None or (row.start and row.end):
            by_session[line if session is None else session].append(row)
    for rows in by_session.values():
        for line, stage in _session_stages(rows):
            if isinstance(stage, BadRow):
                stages.bad_rows.append(stage)
            else:
                stages.by_line[line] = stage
    return stages


def _session_stages(rows: list[_Row]) -> Iterator[tuple[int, str | BadRow]]:
    """Yield the stage, or the problem, of each row of one session.

    A session that starts and ends at the same time has no stages.
    """
    if problem := _session_problem(
        [time for row in rows for time in row[1:] if isinstance(time, Time)]
    ):
        yield from ((row.line, BadRow(row.line, problem)) for row in rows)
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
            third = int(3 * (time.seconds - start) // (end - start))
            yield line, f"stage-{min(third + 1, 3)}"


def _session_problem(times: list[Time]) -> str | None:
    """The reason why a session's times cannot be compared, or None if they can."""
    kinds = sorted({time.kind for time in times})
    if len(kinds) > 1:
        return f"its session mixes {kinds[0]} with {kinds[1]}"
    clock = sorted(time.seconds for time in times) if kinds == [TimeKind.CLOCK] else []
    if max((late - early for early, late in pairwise(clock)), default=Decimal()) > _LONGEST_GAP:
        return "its session may cross midnight, so its times need dates; write minutes as 0:mm:ss"
    return None
