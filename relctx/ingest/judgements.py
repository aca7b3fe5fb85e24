"""Importing a table or log of judgements into the warehouse."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from relctx.arguments import (
    Texts,
    as_names,
    as_paths,
    as_texts,
    plain_arguments,
    require_one_of,
    require_utf8,
)
from relctx.ingest.sentence_vectors import add_vectors
from relctx_files.compression import plain_name
from relctx_files.errors import InputError
from relctx_files.paths import PathLike, printable
from relctx_files.tables.files import split_sheet
from relctx_studies.audit import Entry, audit_contexts, audit_frame, audit_rows, audit_topics
from relctx_studies.importing.options import Join, OffScale, Options
from relctx_studies.importing.reading import read_study
from relctx_studies.importing.reshaping.stacking import Stack
from relctx_studies.importing.times.parsing import DateOrder
from relctx_studies.matching.relink import relink
from relctx_warehouse.connection import locate, transaction, writing
from relctx_warehouse.judgements import Study, save_study, study_names, with_matches
from relctx_warehouse.match_features import match_settings
from relctx_warehouse.pages import page_locations

log = logging.getLogger("relctx")

TableSource: TypeAlias = PathLike | pd.DataFrame


@plain_arguments
def import_judgements(
    path: TableSource | Iterable[PathLike],
    *,
    db: PathLike | None = None,
    study: str | None = None,
    columns: Mapping[str, str] | None = None,
    relevant: Texts | None = None,
    date_order: str | None = None,
    skip_bad_rows: bool = False,
    join: TableSource | Iterable[TableSource] = (),
    qrels: PathLike | None = None,
    mapping: PathLike | None = None,
    features: str | Iterable[str] = (),
    page_features: TableSource | None = None,
    unjudged: Texts = (),
    no_header: bool = False,
    stack: str | Mapping[str, Iterable[str]] | None = None,
    on: Mapping[str, str] | Iterable[Mapping[str, str]] = (),
    scale: Texts | None = None,
    off_scale: str = "refuse",
    keep: Texts = (),
    rename: Mapping[str, str] | None = None,
    rows: str | None = None,
    unnest: Texts = (),
    name_pattern: str | None = None,
    queries: TableSource | None = None,
    language: str | None = None,
) -> pd.DataFrame:
    """Store a table or log of judgements as a study, replacing any study of the same name.

    Parameters
    ----------
    path : path-like, iterable of path-like, or pandas.DataFrame
        A table, TREC qrels, TREC Session XML, an event log, or a folder of Syskill and Webert's
        ratings. A sheet of a workbook is named as in ``"study.xlsx#people"``. Several files, or
        those in a folder or a zip, are read as one log.
    db : str or path-like, optional
        The warehouse, which is created if needed. The default is the environment variable
        ``RELCTX_DB``, else ``relctx.duckdb``.
    study : str, optional
        The study's name. The default is the file's name without its extension. For several files
        it is the name of the first one's folder, and for a DataFrame it is ``dataframe``.
    columns : mapping of str to str, optional
        The column that plays each role, as in ``{"page": "document"}``. An empty name means that no
        column plays the role. By default, roles are recognised by their usual headers. The columns
        of the ``topic`` and the ``query`` also stay contexts.
    relevant : str or iterable of str, optional
        The grades that count as relevant: a list such as ``"hot,medium"``, or a bound such as
        ``">=2"``. It is not needed for grades of 0/1, yes/no or true/false.
    date_order : {"dmy", "mdy"}, optional
        Whether a date such as 03/04/2025 gives the day or the month first. It is needed only if the
        dates allow both, and the result depends on it.
    skip_bad_rows : bool, default False
        Leave out rows that cannot be read, and list them in `study_status`, instead of stopping.
    join : path-like or pandas.DataFrame, or an iterable of them, default ()
        Tables, such as questionnaires, whose columns are added to the judgements.
    qrels : str or path-like, optional
        TREC qrels that give each row its grade, by topic and page.
    mapping : str or path-like, optional
        For an event log, ``"searchx"`` or a TOML file that describes the log's fields and events.
    features : str or iterable of str, default ()
        Numeric columns, such as dwell time, from which relevance is also predicted.
    page_features : path-like or pandas.DataFrame, optional
        A table of your own features, with a row for each page.
    unjudged : str or iterable of str, default ()
        Grades that stand for no answer, such as ``"-999,999"``.
    no_header : bool, default False
        The table's first row is data. Its columns are then named by position: 1, 2 and so on.
    stack : str or mapping, optional
        Several columns of grades, and the name of a new context whose values are their headers:
        ``"phase=before,after"``, or ``{"phase": ["before", "after"]}``.
    on : mapping of str to str, or a list of them, default ()
        The key of `join`, as in ``{"user_id": "id"}``: the judgements' column, and the joined
        table's. For several tables, give a mapping for each, which may be empty.
    scale : str or iterable of str, optional
        The grades in order: ``"1..5"``, or a list such as ``"cold,medium,hot"``. The default is
        the values that occur, less those that stand out.
    off_scale : {"refuse", "unjudged"}, default "refuse"
        Whether a value that is not on the scale stops the import, or counts as no answer.
    keep : str or iterable of str, default ()
        Columns to store, although they look personal.
    rename : mapping of str to str, optional
        New names for columns. With `no_header`, a column's old name is its position.
    rows : str, optional
        An SQL condition. Only the file's rows that satisfy it are read.
    unnest : str or iterable of str, default ()
        Columns of lists. Each item, such as one annotator's response, gets a row of its own.
    name_pattern : str, optional
        Columns to take from the files' names, as in ``"{judge}_{prompt}.txt"``.
    queries : path-like or pandas.DataFrame, optional
        The topics' queries, for the category "match": a table of topic and query, with or without
        a header, or a TREC topics file.
    language : str, optional
        The language of the queries, such as "german", for stems and stop words. "none" compares
        words as they are written. By default it is recognised from the judged texts.

    Returns
    -------
    pandas.DataFrame
        The rows of `study_status` that count this study's judgements and contexts.

    Examples
    --------
    >>> import pandas as pd
    >>> import relctx
    >>> table = {"page": ["a", "b", "c"], "grade": ["2", "0", ""], "task": ["x", "y", "y"]}
    >>> status = relctx.import_judgements(pd.DataFrame(table), relevant=">=1")
    >>> counts = status.set_index("item")["count"]
    >>> counts[["rows", "judgements", "unjudged"]].tolist()
    [3, 2, 1]
    """
    require_one_of("date-order", date_order or "dmy", list(DateOrder))
    require_one_of("off-scale", off_scale, list(OffScale))
    require_utf8("The SQL of --rows", rows or "")
    source = path if isinstance(path, pd.DataFrame) else as_paths("path", path)
    if isinstance(source, list) and not source:
        raise InputError("`path` names no file.\nGive a table or a log of judgements.")
    options = Options(
        columns={role: str(column or "") for role, column in (columns or {}).items()},
        relevant=None if relevant is None else ",".join(as_texts("relevant", relevant)),
        date_order=DateOrder(date_order) if date_order else None,
        skip_bad_rows=skip_bad_rows,
        joins=_joins(_tables("join", join), on),
        qrels=qrels,
        mapping=mapping,
        features=as_names("features", features),
        page_features=page_features,
        unjudged=as_names("unjudged", unjudged),
        has_header=not no_header,
        stack=_stack(stack),
        scale=None if scale is None else ", ".join(as_texts("scale", scale)),
        off_scale=OffScale(off_scale),
        keep=as_names("keep", keep),
        rename={str(old): str(new) for old, new in (rename or {}).items()},
        rows=rows,
        unnest=as_texts("unnest", unnest),
        name_pattern=name_pattern,
        queries=queries,
        language=language,
    )
    name = printable(study or default_name(source))
    return store_study(*read_study(source, name, options), db)


def store_study(
    parsed: Study, notes: list[str], db: PathLike | None, *, advises_pages: bool = True
) -> pd.DataFrame:
    """Store what `read_study` has returned, and tell the user about it."""
    name = parsed.name
    with writing(locate(db)) as connection:
        with transaction(connection):
            verb = "Replaced" if name in study_names(connection) else "Imported"
            save_study(connection, parsed)
            relink(connection)
            stored = with_matches(connection, parsed)
            entries = [*audit_rows(stored), *audit_topics(stored), *audit_contexts(stored)]
            has_pages = stored.has_pages or bool(page_locations(connection))
        add_vectors(connection)
        lacks_texts = parsed.queries is not None and match_settings(connection, name) is None
        if advises_pages and lacks_texts:
            notes.append("The match features also need the texts: `relctx extract --with text`.")

    for note in notes:
        log.info(note)
    _summarise(f"{verb} study {name}", entries, has_pages, stored.is_pageless or not advises_pages)
    return audit_frame(entries)


def _tables(name: str, given: TableSource | Iterable[TableSource]) -> list[TableSource]:
    """List the paths and DataFrames of an argument that takes one table or several."""
    if isinstance(given, str | pd.DataFrame) or not isinstance(given, Iterable):
        given = [given]
    tables = list(given)
    as_paths(name, [table for table in tables if not isinstance(table, pd.DataFrame)])
    return tables


def _joins(
    tables: list[TableSource], on: Mapping[str, str] | Iterable[Mapping[str, str]]
) -> list[Join]:
    """Give each joined table its key."""
    if not on:
        return list(map(Join, tables))
    keys = [on] if isinstance(on, Mapping) else list(on)
    if len(keys) != len(tables) or not all(isinstance(key, Mapping) for key in keys):
        raise InputError(
            "`on` must hold one mapping for each table of `join`.\n"
            'Write it as in on={"user_id": "id"}, or for two tables on=[{"user_id": "id"}, {}].'
        )
    return [
        Join(table, {str(left): str(right) for left, right in key.items()})
        for table, key in zip(tables, keys, strict=True)
    ]


def _stack(given: str | Mapping[str, Iterable[str]] | None) -> Stack | None:
    if given is None:
        return None
    if isinstance(given, str):
        return Stack.parse(given)
    if not isinstance(given, Mapping) or len(given) != 1:
        raise InputError('`stack` must name one context.\nWrite it as in "phase=before,after".')
    [(context, headers)] = given.items()
    return Stack.of(context, as_texts("stack", headers))


def default_name(source: list[PathLike] | pd.DataFrame) -> str:
    """The file's name without its extension.

    A sheet's name is added, and an `index` file takes its folder's name, so that the sheets of one
    workbook, or the indexes of several topics, do not replace each other.
    """
    if isinstance(source, pd.DataFrame):
        return "dataframe"
    file, sheet = split_sheet(source[0])
    given = Path(os.path.abspath(file))
    if len(source) > 1:
        return given.parent.name or given.stem
    if given.is_dir():
        return given.name
    if given.name == "index":
        return given.parent.name
    stem = Path(plain_name(given.name.removesuffix(".zip"))).stem
    return f"{stem}-{sheet}" if sheet else stem


def _summarise(heading: str, entries: list[Entry], has_pages: bool, is_pageless: bool) -> None:
    """Log the import's totals, and say what to do about missing pages or rejected rows."""
    totals = {entry.item: entry.number for entry in entries if entry.name is None}
    contexts = [entry.name for entry in entries if entry.item == "context" and entry.name]
    counts = "{rows} rows = {judgements} judgements + {unjudged} unjudged + {rejected} rejected"
    log.info("%s: %s.", heading, counts.format_map(totals))
    log.info("Contexts: %s.", ", ".join(contexts) or "none")
    if not has_pages and not is_pageless:
        log.info("No pages are stored yet. Add them with `relctx extract FOLDER`.")
    elif has_pages and totals["unmatched"]:
        log.warning(
            "Judgements that match no page: %d. `relctx status` says why.", totals["unmatched"]
        )
    for entry in entries:
        if entry.item == "topic_conflicts":
            subject = "1 page is" if entry.number == 1 else f"{entry.number} pages are"
            log.info("%s %s.", subject, entry.detail)
    if totals["rejected"]:
        log.warning("`relctx status` lists the rejected rows.")
