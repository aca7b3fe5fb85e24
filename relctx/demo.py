"""`relctx demo`: every step from pages to a report, on synthetic studies with known effects."""

import logging
import shlex
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from relctx.arguments import require_at_least, require_seed
from relctx.contexts.effects.analysis import effect_tables
from relctx.contexts.gains.analysis import context_gains
from relctx.contexts.impact.analysis import context_impact
from relctx.ingest.judgements import import_judgements
from relctx.ingest.pages import extract_pages
from relctx.parallel import Workers
from relctx.report.writing import write_report
from relctx_studies.example.design import CONTEXTS, LARGE, PLANTED
from relctx_studies.example.folder import WAREHOUSE, write_example

log = logging.getLogger("relctx")

_SHUFFLES = 39
"""The fewest shuffles with which two contexts can be significant at 5% after Holm's correction."""
_REPORT = "report.html"
_LARGE_EFFECTS = [effect.context for effect in PLANTED if effect.log_odds == LARGE]


class DemoResults(NamedTuple):
    gains: pd.DataFrame
    impact: pd.DataFrame
    """The test of the contexts with a large effect."""
    effects: dict[str, pd.DataFrame]


def run_demo(folder: Path, *, seed: int = 1, jobs: int | None = None) -> DemoResults:
    """Write the studies, analyse them, and write their report."""
    require_seed(seed)
    require_at_least(1, jobs=jobs)
    log.info("Writing two synthetic studies to %s.", folder)
    pages, tables = write_example(folder, seed)
    db = folder / WAREHOUSE
    extract_pages(pages, db=db, jobs=jobs)
    for table in tables:
        import_judgements(table, db=db)
    effects = effect_tables(CONTEXTS, db=db, seed=seed, workers=Workers(jobs))
    gains = context_gains(CONTEXTS, db=db, seed=seed, jobs=jobs)
    impact = context_impact(_LARGE_EFFECTS, db=db, permutations=_SHUFFLES, seed=seed, jobs=jobs)
    write_report(folder / _REPORT, db=db, title="Relevance in context: two synthetic studies")
    return DemoResults(gains, impact, effects)


def explain_demo(folder: Path) -> None:
    """Tell the user which effects were planted, and what to try next."""
    log.info("\nThe data is synthetic. These effects were planted, and no others:")
    for effect in PLANTED:
        log.info("  %s", effect)
    db = shlex.quote(str(folder / WAREHOUSE))
    log.info("Open the report: %s", folder / _REPORT)
    log.info("Plan a follow-up study: relctx plan --by task_complexity --db %s", db)
