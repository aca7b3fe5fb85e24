"""Getting data out: the warehouse by SQL or as files, and the feature catalogue."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from relctx_extractors.catalogue import catalogue_rows
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.audit import audit, audit_frame
from relctx_studies.grouping.requested_groups import choose_groups
from relctx_warehouse.connection import locate, reading
from relctx_warehouse.export import export_views
from relctx_warehouse.sql import run_query
from relctx_warehouse.state import UNFINISHED_EXTRACTION, is_linked, require_linked

log = logging.getLogger("relctx")


def query(sql: str, *, db: PathLike | None = None) -> pd.DataFrame:
    """The rows of one read-only SQL query."""
    with reading(locate(db)) as connection:
        if not is_linked(connection):
            log.warning(UNFINISHED_EXTRACTION)
        return run_query(connection, sql)


def export_parquet(folder: PathLike, *, db: PathLike | None = None) -> pd.DataFrame:
    """Write each SQL view to a Parquet file of its name. Returns each `view`, `rows` and `file`."""
    if not os.fspath(folder):
        raise InputError("The folder's name is empty.\nGive one, or . for the current folder.")
    with reading(locate(db)) as connection:
        require_linked(connection)
        written = list(export_views(connection, Path(folder)))
    return pd.DataFrame(written, columns=["view", "rows", "file"])


def feature_catalogue() -> pd.DataFrame:
    """The `name`, `category` and `description` of each feature."""
    return pd.DataFrame(catalogue_rows())


def study_status(*, db: PathLike | None = None) -> pd.DataFrame:
    """What is stored, which judgements match no page and why, and which contexts exist."""
    with reading(locate(db)) as connection:
        if not is_linked(connection):
            log.warning(UNFINISHED_EXTRACTION)
        return audit_frame(audit(connection))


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
