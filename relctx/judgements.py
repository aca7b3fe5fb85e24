"""Importing judgements, and accounting for them."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from relctx.errors import InputError
from relctx_extractors.folders import PathLike, printable
from relctx_studies.audit import Entry, audit, audit_study
from relctx_studies.choice import choose_groups
from relctx_studies.reading import Options, read_study
from relctx_studies.settling import settle
from relctx_studies.times import DateOrder
from relctx_warehouse.connection import locate, reading, transaction, writing
from relctx_warehouse.judgements import load_study, save_study, study_names
from relctx_warehouse.pages import page_files
from relctx_warehouse.state import UNSETTLED, is_settled

log = logging.getLogger("relctx")


def import_judgements(
    path: PathLike,
    *,
    db: PathLike | None = None,
    study: str | None = None,
    columns: Mapping[str, str] | None = None,
    relevant: str | None = None,
    date_order: str | None = None,
    skip_bad_rows: bool = False,
) -> pd.DataFrame:
    """Store a CSV or TSV table of judgements as a study, in place of any study of that name.

    `columns` maps roles to column names. `relevant` is a list of grades such as "hot,medium", or a
    bound such as ">=2". `date_order` is "dmy" or "mdy". Returns the study's rows of `study_status`.
    """
    if date_order not in (None, *DateOrder):
        raise InputError(f'--date-order is "{date_order}".\nGive dmy or mdy.')
    order = DateOrder(date_order) if date_order else None
    name = printable(study or Path(path).stem)
    parsed, notes = read_study(path, name, Options(columns or {}, relevant, order, skip_bad_rows))

    with writing(locate(db)) as connection, transaction(connection):
        verb = "Replaced" if name in study_names(connection) else "Imported"
        save_study(connection, parsed)
        settle(connection)
        entries = list(audit_study(load_study(connection, name)))
        has_pages = bool(page_files(connection))

    for note in notes:
        log.info(note)
    _summarise(f"{verb} study {name}", entries, has_pages)
    return _frame(entries)


def study_status(*, db: PathLike | None = None) -> pd.DataFrame:
    """What is stored, which judgements match no page and why, and which contexts exist."""
    with reading(locate(db)) as connection:
        if not is_settled(connection):
            log.warning(UNSETTLED)
        return _frame(audit(connection))


def context_groups(
    by: str | Sequence[str] = (),
    *,
    db: PathLike | None = None,
    all_contexts: bool = False,
    study: str | None = None,
) -> pd.DataFrame:
    """Judgement and document counts for each group of the contexts `by`. "a,b" crosses two."""
    with reading(locate(db)) as connection:
        groups = choose_groups(connection, by, all_contexts, study)
    return pd.DataFrame([group.label | group.counts() for group in groups])


def _frame(entries: Iterable[Entry]) -> pd.DataFrame:
    return pd.DataFrame(entries).rename(columns={"number": "count"})


def _summarise(heading: str, entries: list[Entry], has_pages: bool) -> None:
    totals = {entry.item: entry.number for entry in entries if entry.name is None}
    contexts = [entry.name for entry in entries if entry.item == "context" and entry.name]
    log.info(
        "%s: %d rows = %d judgements + %d unjudged + %d rejected.",
        heading,
        *(totals[item] for item in ("rows", "judgements", "unjudged", "rejected")),
    )
    log.info("Contexts: %s.", ", ".join(contexts) or "none")
    if not has_pages:
        log.info("No pages are stored yet. Add them with `relctx extract FOLDER`.")
    elif totals["unmatched"]:
        log.warning(
            "Judgements that match no page: %d. `relctx status` says why.", totals["unmatched"]
        )
    if totals["rejected"]:
        log.warning("`relctx status` lists the rejected rows.")
