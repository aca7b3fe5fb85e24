"""Importing judgements, and accounting for them."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from relctx.arguments import Paths, Texts, as_path, as_paths, as_texts, require_one_of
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
    """Store a table or log of judgements as a study, in place of any study of that name.

    `columns` maps roles to column names. `relevant` is a list of grades such as "hot,medium", or a
    bound such as ">=2". `date_order` is "dmy" or "mdy". `join` adds the columns of other tables,
    `qrels` gives the grades, and `mapping` is "searchx" or a TOML file that describes an event log.
    `features` names columns to predict from, and `page_features` is a table of more for each page.
    Returns the rows of `study_status` that count the study's judgements and contexts.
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
    """The file's stem. Sheets of one workbook, and topics' indexes, do not replace each other."""
    file, sheet = split_sheet(path)
    given = Path(os.path.abspath(file))
    if given.is_dir() or given.name == "index":
        return given.name if given.is_dir() else given.parent.name
    stem = Path(plain_name(given.name.removesuffix(".zip"))).stem
    return f"{stem}-{sheet}" if sheet else stem


def _summarise(heading: str, entries: list[Entry], has_pages: bool, is_pageless: bool) -> None:
    totals = {entry.item: entry.number for entry in entries if entry.name is None}
    contexts = [entry.name for entry in entries if entry.item == "context" and entry.name]
    log.info(
        "%s: %d rows = %d judgements + %d unjudged + %d rejected.",
        heading,
        *(totals[item] for item in ("rows", "judgements", "unjudged", "rejected")),
    )
    log.info("Contexts: %s.", ", ".join(contexts) or "none")
    if not has_pages and not is_pageless:
        log.info("No pages are stored yet. Add them with `relctx extract FOLDER`.")
    elif has_pages and totals["unmatched"]:
        log.warning(
            "Judgements that match no page: %d. `relctx status` says why.", totals["unmatched"]
        )
    if totals["rejected"]:
        log.warning("`relctx status` lists the rejected rows.")
