"""Logs of clicks and bookmarks.

A judgement is a page clicked in a session. It is relevant if it is still bookmarked at the end.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from relctx_extractors.urls import typed_url
from relctx_files.errors import InputError
from relctx_files.tables import BadRow, Table, TableFile, parse_table, snake_case
from relctx_files.tables.records import parse_fields
from relctx_studies.grouping.sessions import session_columns
from relctx_studies.importing.logs.mapping import Condition, LogMapping
from relctx_studies.importing.tally import Tally
from relctx_studies.importing.times.parsing import (
    DateOrder,
    read_in_one_order,
    read_time,
    zone_problem,
)
from relctx_studies.values import spelling_key

_Event = dict[str, str]
_RULE = (
    "Each result that was clicked in a session counted once, and as relevant if it was bookmarked "
    "at the end of that session."
)


def parse_log(file: TableFile, mapping: LogMapping, has_header: bool) -> Table:
    """Parse one file of events. Fields that the mapping does not name may be left out."""
    headers = {snake_case(outer) for name in mapping.all_fields for outer, _ in _field_splits(name)}
    log = parse_table(file, headers, others=False, has_header=has_header)
    if len(log.cells) and headers.isdisjoint(log.cells.columns):
        raise InputError(
            f'{log.path}: no event has the field "{mapping.fields["page"]}", or any other field of '
            f"the mapping.\nGive only the log's own files, or correct the mapping, {mapping.name}."
        )
    return replace(log, cells=log.cells[[name for name in log.cells if name in headers]])


def read_events(log: Table, mapping: LogMapping, order: DateOrder | None) -> Table:
    """Turn a table of events into one of judgements, each on the line of its first click."""
    fields = {name: _field(log.cells, name) for name in mapping.all_fields}
    notes, bad_rows = list(log.notes), list(log.bad_rows)
    events = _events(log, fields, mapping, notes)

    for role in mapping.fields:
        lacking = (events["action"] != "") & (events[role] == "")
        bad_rows += (
            BadRow(line, f"this {action} has no {mapping.fields[role]}")
            for line, action in events["action"][lacking].items()
        )
        events = events[~lacking]

    _refuse_unrelated_pages(events, log.path, mapping)
    read, times = partial(_judgements, events), events.filter(["time"])
    consequence = "the order of the events depends"
    records, untimed, unclicked = read_in_one_order(read, order, times, log.path, consequence)

    counts = Counter(events["action"])
    note = (
        f"The log has {len(log.cells)} events. {counts['click']} are clicks, which make "
        f"{len(records)} judgements: one for each page and session. {counts['bookmark']} add a "
        f"bookmark, and {counts['unbookmark']} remove one."
    )
    unused_clicks = counts["click"] - len(records)
    dropped = {
        "the event was neither a click nor a change of a bookmark": counts[""],
        "the click repeated one in its session, or had no valid time": unused_clicks,
        "the bookmark was of a result that was never clicked": unclicked,
    }
    notes.append(Tally(note, len(log.cells), _RULE, dropped))
    if unclicked:
        notes.append(
            f"Pages bookmarked but never clicked in their session are left out: {unclicked}."
        )
    return Table.of_records(log.path, dict(sorted(records.items())), bad_rows + untimed, notes)


def _field_splits(field: str) -> Iterator[tuple[str, str]]:
    """Yield each way to split a dotted name into a column and a field inside that column.

    For `a.b`, these are ("a.b", "") and then ("a", "b").
    """
    parts = field.split(".")
    for length in range(len(parts), 0, -1):
        yield ".".join(parts[:length]), ".".join(parts[length:])


def _field(cells: pd.DataFrame, field: str) -> pd.Series | None:
    """A field's values, or None if no event has it. A CSV log may hold it in a cell of JSON."""
    for outer, inner in _field_splits(field):
        if (column := cells.get(snake_case(outer))) is not None:
            if inner:
                inside = [parse_fields(text).get(snake_case(inner), "") for text in column]
                column = pd.Series(inside, cells.index, object)
            if column.any():
                return column
    return None


def _events(
    log: Table, fields: dict[str, pd.Series | None], mapping: LogMapping, notes: list[str]
) -> pd.DataFrame:
    """A table of the events, with a column for each role and context, and their `action`."""
    for role, field in mapping.fields.items():
        if fields[field] is None:
            raise InputError(
                f'{log.path}: no event has the field "{field}".\n'
                f"Give the field that holds the {role} in the mapping, {mapping.name}."
            )
    blank = pd.Series("", log.cells.index, object)
    columns = {name: blank if column is None else column for name, column in fields.items()}
    events = pd.DataFrame({role: columns[field] for role, field in mapping.fields.items()})
    for context, names in mapping.contexts.items():
        present = [name for name in names if fields[name] is not None]
        events[f"context {context}"] = columns[present[0]] if present else blank
        if not present:
            notes.append(f'No event has the field "{names[0]}", so {context} has no values.')

    events["action"] = blank
    for action, conditions in mapping.conditions.items():
        fits = np.any([_meets(condition, columns) for condition in conditions], axis=0)
        events.loc[fits, "action"] = action
        # A log may have no removed bookmarks, but an absent or misspelt field is an error.
        tests = [test for condition in conditions for test in condition.items()]
        mistakes = (_looks_mistaken(columns[field], values) for field, values in tests)
        if not fits.any() and (action != "unbookmark" or any(mistakes)):
            given = {field: columns[field][columns[field] != ""] for field, _ in tests}
            seen = (
                f"{field} is {', '.join(values.value_counts().index[:8]) or 'absent'}"
                for field, values in given.items()
            )
            raise InputError(
                f"{log.path}: no event fits [{action}]. In the log, {'; '.join(seen)}.\n"
                f"Correct [{action}] in the mapping, {mapping.name}."
            )
    if "participant" in events and "session" in events:
        events["participant"] = _fill_within_sessions(events["participant"], [events["session"]])
    session_keys = [events[name] for name in session_columns(events)]
    for column in (f"context {context}" for context in mapping.contexts):
        events[column] = _fill_within_sessions(events[column], session_keys)
    return events


def _meets(condition: Condition, columns: dict[str, pd.Series]) -> pd.Series:
    tests = [columns[field].isin(values) for field, values in condition.items()]
    return pd.concat(tests, axis="columns").all(axis="columns")


def _refuse_unrelated_pages(events: pd.DataFrame, path: str, mapping: LogMapping) -> None:
    """Refuse a log that names a page in one way when it is clicked, and in another when marked.

    Every click would otherwise count as not relevant.
    """
    clicked = events["page"][events["action"] == "click"].unique()
    marked = events["page"][events["action"] == "bookmark"].unique()
    shared = set(map(_page_key, clicked)).intersection(map(_page_key, marked))
    if len(clicked) and len(marked) and not shared:
        raise InputError(
            f"{path}: its clicks and bookmarks never name the same page. In "
            f'{mapping.fields["page"]}, a click has "{clicked[0]}" and a bookmark "{marked[0]}".\n'
            f"Give a field that both share as the page of the mapping, {mapping.name}, or make "
            "the log name its pages in one way."
        )


def _page_key(page: str) -> str:
    """A text that is the same for different spellings of one URL."""
    return url.key if "://" in page and (url := typed_url(page)) else page


def _looks_mistaken(column: pd.Series, values: list[str]) -> bool:
    """Whether a field is always blank, or has the mapping's values only in another spelling."""
    given = set(column.unique()) - {""}
    is_similar = not set(map(spelling_key, given)).isdisjoint(map(spelling_key, values))
    return not given or (is_similar and given.isdisjoint(values))


def _fill_within_sessions(values: pd.Series, session_keys: Sequence[pd.Series]) -> pd.Series:
    """Fill the blanks of each session whose other events all give the same value."""
    given = values.mask(values == "").groupby([key.mask(key == "") for key in session_keys])
    only = given.transform("first").where(given.transform("nunique") == 1, "")
    return values.where(values != "", only)


def _judgements(
    events: pd.DataFrame, order: DateOrder
) -> tuple[dict[int, dict[str, str]], list[BadRow], int]:
    """Return the judgements by line, the actions with unreadable times, and a count.

    The count is of pages that were bookmarked but never clicked.
    """
    sessions: dict[tuple[str, ...], list[tuple[int, _Event]]] = {}
    times = {text: read_time(text, order) for text in set(events.get("time", []))}
    session_names, bad_rows = session_columns(events), []
    for line, event in events.to_dict("index").items():
        if not times or times[event["time"]]:
            key = (spelling_key(event[role]) for role in session_names)
            sessions.setdefault(tuple(key), []).append((line, event))
        elif event["action"]:
            reason = zone_problem(event["time"]) or f'"{event["time"]}" is not a time'
            bad_rows.append(BadRow(line, reason))

    records, unclicked = {}, 0
    for session in sessions.values():
        bounds = {}
        if times:
            session.sort(key=lambda item: times[item[1]["time"]] or ())
            bounds = {"session_start": session[0][1]["time"], "session_end": session[-1][1]["time"]}
        clicks, bookmarks = _replay(session)
        unclicked += len(bookmarks - clicks.keys())
        for page, (line, event) in clicks.items():
            row = {name.removeprefix("context "): event[name] for name in event if name != "action"}
            records[line] = row | bounds | {"relevant": "yes" if page in bookmarks else "no"}
    return records, bad_rows, unclicked


def _replay(session: list[tuple[int, _Event]]) -> tuple[dict[str, tuple[int, _Event]], set[str]]:
    """Follow a session's events. Return each page's first click, and the final bookmarks."""
    clicks: dict[str, tuple[int, _Event]] = {}
    bookmarks: set[str] = set()
    for line, event in session:
        if action := event["action"]:
            page = _page_key(event["page"])
            if action == "click":
                clicks.setdefault(page, (line, event))
            elif action == "bookmark":
                bookmarks.add(page)
            else:
                bookmarks.discard(page)
    return clicks, bookmarks
