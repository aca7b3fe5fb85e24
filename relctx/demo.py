"""`relctx demo`: the whole path, on a synthetic study whose answers are known."""

import logging
import shlex
from pathlib import Path

import pandas as pd

from relctx.contexts.run import context_gains
from relctx.errors import require_at_least, require_seed
from relctx.extraction import extract_pages
from relctx.judgements import import_judgements
from relctx_studies.example.design import CONTEXTS, PLANTED
from relctx_studies.example.folder import WAREHOUSE, write_example

log = logging.getLogger("relctx")


def run_demo(folder: Path, *, seed: int = 1, jobs: int | None = None) -> pd.DataFrame:
    require_seed(seed)
    require_at_least(1, jobs=jobs)
    log.info("Writing two synthetic studies to %s.", folder)
    pages, tables = write_example(folder, seed)
    db = folder / WAREHOUSE
    extract_pages(pages, db=db, jobs=jobs)
    for table in tables:
        import_judgements(table, db=db)
    return context_gains(CONTEXTS, db=db, seed=seed, jobs=jobs)


def explain_demo(folder: Path) -> None:
    log.info("\nThe data is synthetic. These effects were planted, and no others:")
    for effect in PLANTED:
        log.info("  %s", effect)
    db = shlex.quote(str(folder / WAREHOUSE))
    log.info("Try next: relctx contexts --by interface,search_stage --db %s", db)
