"""Turning a table of judgements into a study."""

import os
from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from relctx_extractors.urls import typed_url
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, refuse_bad_rows
from relctx_studies.grouping.groups import UNDIVIDED
from relctx_studies.grouping.sessions import session_columns, session_numbers
from relctx_studies.importing.formats import Options, read_judgement_table
from relctx_studies.importing.grades import read_relevance
from relctx_studies.importing.own_features import (
    choose_features,
    free_name,
    measures,
    read_page_values,
)
from relctx_studies.importing.roles import HEADERS, find_roles
from relctx_studies.importing.stages import TIME_ROLES, derive_stages
from relctx_studies.values import merge_spellings
from relctx_warehouse.judgements import PAGE_VALUE_COLUMNS, Study
from relctx_warehouse.schema import JUDGEMENT_COLUMNS


def read_study(path: PathLike, name: str, options: Options) -> tuple[Study, list[str]]:
    """Read a study, and return it with notes on each assumption or change made in reading it."""
    table = read_judgement_table(path, options)
    if table.cells.columns.empty:
        refuse_bad_rows(table.path, table.bad_rows, "No row is good. Check what the file holds.")
    roles = find_roles(table, options.columns)
    notes = list(table.notes)
    cells = pd.DataFrame(
        {role: table.cells.get(roles.get(role), "") for role in HEADERS}, table.cells.index
    )
    cells["page"] = cells["page"].where(cells["page"] != "", cells["url"])
    bad_rows = [BadRow(line, "it names no page") for line in cells.index[cells["page"] == ""]]
    cells = cells[cells["page"] != ""]

    rows = cells.mask(cells == "").rename(columns={"relevance": "grade"})
    grades = cells["relevance"]
    rows["relevant"], off_scale, grade_notes = read_relevance(grades, options.relevant, table.path)
    notes += grade_notes
    rows["url"] = _usable_urls(rows["url"].where(rows["url"] != rows["page"]), notes)
    for role in ("participant", "session"):
        rows[role], merges = merge_spellings(cells[role])
        notes += merges
    contexts = _contexts(table.cells.drop(columns=list(roles.values())).loc[rows.index], notes)

    features = choose_features(options.features, contexts, roles, table.path)
    bad_rows += (row for name in features for row in measures(contexts[name])[1])
    page_values = pd.DataFrame(columns=PAGE_VALUE_COLUMNS)
    if options.page_features:
        page_values = read_page_values(options.page_features, list(map(free_name, features)), notes)

    derives_stage = "time" in roles and "search_stage" not in contexts
    if derives_stage:
        sessions = _sessions(rows, contexts, roles)
        stages = derive_stages(cells[TIME_ROLES], sessions, options.date_order, table.path)
        contexts["search_stage"] = pd.Series(stages.by_line, dtype=object)
        bad_rows += stages.bad_rows
        if stageless := len(rows) - len(stages.by_line) - len(stages.bad_rows):
            notes.append(
                f"No search stage for {stageless} of {len(rows)} rows. A stage needs a time, and a "
                "participant or session with two different times, or session_start and session_end."
            )

    reasons = dict(table.bad_rows + bad_rows + off_scale)  # Keeps one reason for each line.
    rejected = [BadRow(line, reason) for line, reason in sorted(reasons.items())]
    if not options.skip_bad_rows:
        advice = "Correct the table, or leave such rows out with --skip-bad-rows."
        if derives_stage and stages.bad_rows:
            advice += " To import without search stages, add --column time="
        refuse_bad_rows(table.path, rejected, advice)
    kept = ~rows.index.isin([row.line for row in rejected])
    if not rows["relevant"][kept].notna().any():
        raise InputError(
            f"{table.path}: no row holds a judgement.\n"
            f'Each needs a page, and a grade in the column "{roles["relevance"]}".'
        )
    study = Study(
        name,
        os.path.abspath(table.path),
        rows[kept].reset_index(names="line"),
        contexts[kept].reset_index(drop=True),
        rejected,
        derives_stage,
        features,
        page_values,
    )
    return study, notes


def _usable_urls(urls: pd.Series, notes: list[str]) -> pd.Series:
    """Replace invalid URLs by missing values, and append a note about them to `notes`."""
    unusable = urls.isin([url for url in urls.dropna().unique() if typed_url(url) is None])
    if unusable.any():
        line = urls.index[unusable][0]
        notes.append(
            f"Pages learn no URL from {unusable.sum()} of {len(urls)} rows, which give none that "
            f'is valid, such as "{urls[line]}" on line {line}.'
        )
    return urls.mask(unusable)


def _contexts(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Make each column a context. A reserved name, such as `study`, gets the suffix `_column`."""
    contexts = {}
    for column in cells:
        name = column
        while name in JUDGEMENT_COLUMNS | {UNDIVIDED} or (name != column and name in cells):
            name += "_column"
        if name != column:
            notes.append(f'The name "{column}" is taken, so that column is the context {name}.')
        contexts[name], merges = merge_spellings(cells[column])
        notes += merges
    return pd.DataFrame(contexts, cells.index)


def _sessions(
    rows: pd.DataFrame, contexts: pd.DataFrame, roles: Mapping[str, str]
) -> list[Hashable]:
    """The number of each row's session, or None if a column that identifies it is blank."""
    columns = contexts.join(rows[[role for role in ("participant", "session") if role in roles]])
    is_known = columns[session_columns(columns)].notna().all(axis="columns")
    numbers = np.where(is_known, session_numbers(columns), -1).tolist()
    return [None if number < 0 else number for number in numbers]
