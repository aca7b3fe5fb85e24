"""Turning a table of judgements into a study."""

import os
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from relctx_extractors.urls import typed_url
from relctx_files.errors import InputError
from relctx_files.paths import PathLike, printable
from relctx_files.tables import BadRow, Table, refuse_bad_rows
from relctx_studies.grouping.groups import UNDIVIDED
from relctx_studies.grouping.sessions import session_columns
from relctx_studies.importing.columns import assign_columns
from relctx_studies.importing.formats import read_judgement_table
from relctx_studies.importing.grades.relevance import shortened
from relctx_studies.importing.grades.votes import Grades, read_grades
from relctx_studies.importing.log_files import SOURCE_FILE, LogFiles
from relctx_studies.importing.options import OffScale, Options
from relctx_studies.importing.own_features import (
    choose_features,
    free_name,
    measures,
    read_page_table,
    read_page_values,
)
from relctx_studies.importing.personal.removal import without_personal_texts
from relctx_studies.importing.queries import known_language, read_queries
from relctx_studies.importing.roles import CONTEXT_HEADERS, HEADERS
from relctx_studies.importing.times.stages import TIME_ROLES, Integers, derive_stages
from relctx_studies.values import natural_order, read_labels
from relctx_warehouse.judgements import Study
from relctx_warehouse.page_values import PageValues
from relctx_warehouse.schema import JUDGEMENT_COLUMNS


def read_study(
    source: PathLike | Sequence[PathLike] | pd.DataFrame, name: str, options: Options
) -> tuple[Study, list[str]]:
    """Read a study, and return it with notes on each assumption or change made in reading it."""
    if isinstance(source, pd.DataFrame):
        study, notes = _study(read_judgement_table(source, options), name, options)
        return without_personal_texts(study, []), notes
    files = LogFiles([source] if isinstance(source, str | os.PathLike) else source)
    with files.naming_files():
        study, notes = _study(read_judgement_table(files, options), name, options)
    lacks_participant = study.rows["participant"].isna().all() and not study.is_anonymous
    if lacks_participant and len(files.file_names) > 1:
        notes.append(f"If each file is one participant's, add --column participant={SOURCE_FILE}")
    where = printable(os.path.abspath(study.source))
    study = replace(study, source=where, rejected=files.with_places(study.rejected))
    return without_personal_texts(study, files.file_names), notes


def _study(table: Table, name: str, options: Options) -> tuple[Study, list[str]]:
    """Make a study of a table. Stacked rows share a line, so rows are never looked up by line."""
    if table.cells.columns.empty:
        refuse_bad_rows(table.path, table.bad_rows, "No row is good. Check what the file holds.")
    page_table = None if options.page_features is None else read_page_table(options.page_features)
    page_columns = list(page_table.cells) if page_table else []
    table, roles, context_roles = assign_columns(table, options, page_columns)
    notes, bad_rows = list(table.notes), list(table.bad_rows)
    cells = _role_cells(table, roles | context_roles)
    others = table.cells.drop(columns=list(set(roles.values()) - set(context_roles.values())))
    advice = "Correct the table, or leave such rows out with --skip-bad-rows."
    if (is_pageless := cells["page"].to_numpy() == "").any():
        bad_rows += (BadRow(line, "it names no page") for line in cells.index[is_pageless])
        cells, others = cells[~is_pageless], others[~is_pageless]
        advice += _pageless_advice(table, roles)

    codes = table.codes.get(roles["relevance"], {})
    grades = read_grades(cells["relevance"], codes, options, table.path)
    notes += grades.notes
    rows = _rows(cells, grades, notes)
    contexts = _contexts(others, notes)
    context_names = dict(zip(others, contexts, strict=True))
    stored_roles = {
        role: context_names[context_roles[role]]
        for role in CONTEXT_HEADERS
        if role in context_roles
    }
    features = choose_features(options.features, contexts, roles, table.path)
    origins = {name: table.origins[name] for name in contexts if name in table.origins}
    bad_rows += (row for name in features for row in _unmeasured(contexts[name], origins.get(name)))
    page_values = PageValues()
    if page_table:
        taken = list(map(free_name, features))
        page_values = read_page_values(page_table, taken, options.keep, notes)

    derives_stage = "time" in roles and "search_stage" not in contexts
    if derives_stage:
        sessions = _sessions(rows, contexts, roles | context_roles, stored_roles.get("topic", ""))
        stages = derive_stages(cells[TIME_ROLES], sessions, options.date_order, table.path)
        contexts["search_stage"] = pd.Series(stages.by_row, contexts.index, object)
        bad_rows += stages.bad_rows
        if stages.bad_rows:
            advice += "\nTo import without search stages, add --column time="
        if stageless := stages.by_row.count(None) - len(stages.bad_rows):
            notes.append(
                f"No search stage for {stageless} of {len(rows)} rows. A stage needs a time, and a "
                "participant or session with two different times, or session_start and session_end."
            )

    if grades.off_scale and options.off_scale == OffScale.UNJUDGED:
        notes.append(_count_off_scale(rows["participant"][grades.is_off_scale.to_numpy()]))
    elif grades.off_scale:
        advice = f"{grades.advice}\n{advice}" if bad_rows else grades.advice
        bad_rows += grades.off_scale
    reasons = dict(bad_rows)  # Keeps one reason for each line.
    rejected = [BadRow(line, reason) for line, reason in sorted(reasons.items())]
    if rejected:
        if not options.skip_bad_rows:
            refuse_bad_rows(table.path, rejected, advice)
        kept = ~rows.index.isin(list(reasons))
        rows, contexts = rows[kept], contexts[kept]
    if not rows["relevant"].notna().any():
        raise InputError(
            f"{table.path}: no row holds a judgement.\n"
            f'Each needs a page, and a grade in the column "{roles["relevance"]}".'
        )
    study = Study(
        name,
        table.path,
        rows.reset_index(names="line"),
        contexts.reset_index(drop=True),
        rejected,
        derives_stage,
        features,
        page_values,
        origins,
        stored_roles,
        options.columns.get("participant") == "",
        grades.order,
    )
    queries = None if options.queries is None else read_queries(options.queries, study, notes)
    return replace(study, queries=queries, language=known_language(options.language)), notes


def _role_cells(table: Table, roles: Mapping[str, str]) -> pd.DataFrame:
    """A column for each role, which is blank if the table lacks it. A URL stands in for a page."""
    blank = np.full(len(table.cells), "", object)
    columns = {
        role: table.cells[roles[role]].to_numpy(object) if role in roles else blank
        for role in HEADERS
    }
    columns["page"] = np.where(columns["page"] != "", columns["page"], columns["url"])
    return pd.DataFrame(columns, table.cells.index, dtype=object, copy=False)


def _pageless_advice(table: Table, roles: Mapping[str, str]) -> str:
    """The `--rows` that leaves out rows without a page. It cannot name a joined column."""
    columns = [roles[role] for role in ("page", "url") if role in roles]
    if any(column in table.origins for column in columns):
        return ""
    condition = shlex.quote(" or ".join(f'"{column}" is not null' for column in columns))
    return f"\nIf they are no judgements, as instructions are not, add --rows {condition}"


def _rows(cells: pd.DataFrame, grades: Grades, notes: list[str]) -> pd.DataFrame:
    """The rows as the warehouse stores them."""
    texts = {role: column.to_numpy() for role, column in cells.items()}
    texts["relevance"] = grades.texts.to_numpy()
    texts["url"] = np.where(texts["url"] == texts["page"], "", texts["url"])
    given = {role: np.where(text == "", np.array(None), text) for role, text in texts.items()}
    rows = pd.DataFrame(given, cells.index, dtype=object, copy=False).rename(
        columns={"relevance": "grade"}
    )
    rows["relevant"] = grades.relevant.array
    rows["url"] = _usable_urls(rows["url"], notes)
    for role in ("participant", "session"):
        rows[role], merges = read_labels(cells[role])
        notes += merges
    return rows


def _count_off_scale(participants: pd.Series) -> str:
    """Say how many values are off the scale, given the participant of each."""
    counts = participants.value_counts()
    each = [f"{name} {counts[name]:,}" for name in sorted(counts.index, key=natural_order)]
    note = f"Values off the scale, which count as unjudged: {len(participants):,}."
    return f"{note} By participant: {shortened(each)}." if each else note


def _unmeasured(cells: pd.Series, origin: str | None) -> list[BadRow]:
    """The rows in which a feature's column holds no number. `origin` names a joined table."""
    source = f", as joined from {origin}" if origin else ""
    return [BadRow(line, reason + source) for line, reason in measures(cells)[1]]


def _usable_urls(urls: pd.Series, notes: list[str]) -> pd.Series:
    """Replace invalid URLs by missing values, and append a note about them to `notes`."""
    invalid = [url for url in urls.dropna().unique() if typed_url(url) is None]
    if not invalid:
        return urls
    unusable = urls.isin(invalid)
    notes.append(
        f"Pages learn no URL from {unusable.sum()} of {len(urls)} rows, which give none that "
        f'is valid, such as "{invalid[0]}" on line {unusable.idxmax()}.'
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
        contexts[name], merges = read_labels(cells[column])
        notes += merges
    return pd.DataFrame(contexts, cells.index)


def _sessions(
    rows: pd.DataFrame, contexts: pd.DataFrame, roles: Collection[str], topic: str
) -> Integers:
    """The number of each row's session, or -1 if a column that identifies it is blank."""
    columns = dict(contexts.items())
    columns |= {role: rows[role] for role in ("participant", "session") if role in roles}
    keys = pd.DataFrame({name: columns[name].array for name in session_columns(columns, topic)})
    if keys.columns.empty:
        return np.full(len(rows), -1)
    return np.asarray(keys.groupby(list(keys), sort=False).ngroup().fillna(-1), np.int64)
