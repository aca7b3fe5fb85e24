"""Importing a table or log of judgements into the warehouse."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from relctx.arguments import (
    Paths,
    Texts,
    as_path,
    as_paths,
    as_texts,
    plain_arguments,
    require_one_of,
)
from relctx_files.compression import plain_name
from relctx_files.paths import PathLike, printable
from relctx_files.tables.files import split_sheet
from relctx_studies.audit import Entry, audit_contexts, audit_frame, audit_rows
from relctx_studies.importing.formats import Options
from relctx_studies.importing.reading import read_study
from relctx_studies.importing.times import DateOrder
from relctx_studies.matching.relink import relink
from relctx_warehouse.connection import locate, transaction, writing
from relctx_warehouse.judgements import load_study, save_study, study_names
from relctx_warehouse.pages import page_locations

log = logging.getLogger("relctx")


@plain_arguments
def import_judgements(
    path: PathLike,
    *,
    db: PathLike | None = None,
    study: str | None = None,
    columns: Mapping[str, str] | None = None,
    relevant: Texts | None = None,
    date_order: str | None = None,
    skip_bad_rows: bool = False,
    join: Paths = (),
    qrels: PathLike | None = None,
    mapping: PathLike | None = None,
    features: str | Iterable[str] = (),
    page_features: PathLike | None = None,
) -> pd.DataFrame:
    """Store a table or log of judgements as a study, replacing any study of the same name.

    Parameters
    ----------
    path : str or path-like
        A table, TREC qrels, TREC Session XML, an event log, or a folder of Syskill and Webert's
        ratings. A sheet of a workbook is named as in ``"study.xlsx#people"``.
    db : str or path-like, optional
        The warehouse, which is created if needed. The default is the environment variable
        ``RELCTX_DB``, else ``relctx.duckdb``.
    study : str, optional
        The study's name. The default is the file's name without its extension.
    columns : mapping of str to str, optional
        The column that plays each role, as in ``{"page": "document"}``. An empty name means that no
        column plays the role. By default, roles are recognised by their usual headers.
    relevant : str or iterable of str, optional
        The grades that count as relevant: a list such as ``"hot,medium"``, or a bound such as
        ``">=2"``. It is not needed for grades of 0/1, yes/no or true/false.
    date_order : {"dmy", "mdy"}, optional
        Whether a date such as 03/04/2025 gives the day or the month first. It is needed only if the
        dates allow both, and the result depends on it.
    skip_bad_rows : bool, default False
        Leave out rows that cannot be read, and list them in `study_status`, instead of stopping.
    join : path-like or iterable of path-like, default ()
        Tables, such as questionnaires, whose columns are added to the judgements.
    qrels : str or path-like, optional
        TREC qrels that give each row its grade, by topic and page.
    mapping : str or path-like, optional
        For an event log, ``"searchx"`` or a TOML file that describes the log's fields and events.
    features : str or iterable of str, default ()
        Numeric columns, such as dwell time, from which relevance is also predicted.
    page_features : str or path-like, optional
        A table of your own features, with a row for each page.

    Returns
    -------
    pandas.DataFrame
        The rows of `study_status` that count this study's judgements and contexts.

    Examples
    --------
    >>> import pandas as pd
    >>> import relctx
    >>> table = {"page": ["a", "b", "c"], "grade": ["2", "0", ""], "task": ["x", "y", "y"]}
    >>> pd.DataFrame(table).to_csv("study.csv", index=False)
    >>> counts = relctx.import_judgements("study.csv", relevant=">=1").set_index("item")["count"]
    >>> counts[["rows", "judgements", "unjudged"]].tolist()
    [3, 2, 1]
    """
    require_one_of("date-order", date_order or "dmy", list(DateOrder))
    order = DateOrder(date_order) if date_order else None
    path = as_path("path", path)
    options = Options(
        columns or {},
        None if relevant is None else ",".join(as_texts("relevant", relevant)),
        order,
        skip_bad_rows,
        as_paths("join", join),
        qrels,
        mapping,
        as_texts("features", features),
        page_features,
    )
    name = printable(study or _default_name(path))
    parsed, notes = read_study(path, name, options)

    with writing(locate(db)) as connection, transaction(connection):
        verb = "Replaced" if name in study_names(connection) else "Imported"
        save_study(connection, parsed)
        relink(connection)
        stored = load_study(connection, name)
        entries = [*audit_rows(stored), *audit_contexts(stored)]
        has_pages = bool(page_locations(connection))

    for note in notes:
        log.info(note)
    _summarise(f"{verb} study {name}", entries, has_pages, stored.is_pageless)
    return audit_frame(entries)


def _default_name(path: PathLike) -> str:
    """The file's name without its extension.

    A sheet's name is added, and an `index` file takes its folder's name, so that the sheets of one
    workbook, or the indexes of several topics, do not replace each other.
    """
    file, sheet = split_sheet(path)
    given = Path(os.path.abspath(file))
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
    if totals["rejected"]:
        log.warning("`relctx status` lists the rejected rows.")
