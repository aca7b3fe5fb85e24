"""`relctx demo`: every step from pages to a report, on synthetic studies with known effects."""

import logging
import shlex
from pathlib import Path

import pandas as pd

from relctx.arguments import require_at_least, require_seed
from relctx.contexts.gains.analysis import context_gains
from relctx.contexts.impact.analysis import context_impact
from relctx.ingest.judgements import import_judgements
from relctx.ingest.pages import extract_pages
from relctx.report.writing import write_report
from relctx_studies.example.design import CONTEXTS, PLANTED
from relctx_studies.example.folder import WAREHOUSE, write_example

log = logging.getLogger("relctx")

_SHUFFLES = 39
"""The fewest shuffles with which two contexts can be significant at 5% after Holm's correction."""
_REPORT = "report.html"
_PLANTED_CONTEXTS = [effect.context for effect in PLANTED]


def run_demo(
    folder: Path, *, seed: int = 1, jobs: int | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Write and analyse the studies. Return the gains, and the impact of the planted contexts."""
    require_seed(seed)
    require_at_least(1, jobs=jobs)
    log.info("Writing two synthetic studies to %s.", folder)
    pages, tables = write_example(folder, seed)
    db = folder / WAREHOUSE
    extract_pages(pages, db=db, jobs=jobs)
    for table in tables:
        import_judgements(table, db=db)
    gains = context_gains(CONTEXTS, db=db, seed=seed, jobs=jobs)
    impact = context_impact(_PLANTED_CONTEXTS, db=db, permutations=_SHUFFLES, seed=seed, jobs=jobs)
    write_report(folder / _REPORT, db=db, title="Relevance in context: two synthetic studies")
    return gains, impact


def explain_demo(folder: Path) -> None:
    """Tell the user which effects were planted, and what to try next."""
    log.info("\nThe data is synthetic. These effects were planted, and no others:")
    for effect in PLANTED:
        log.info("  %s", effect)
    db = shlex.quote(str(folder / WAREHOUSE))
    log.info("Open the report: %s", folder / _REPORT)
    others = " ".join(f"--by {name}" for name in CONTEXTS if name not in _PLANTED_CONTEXTS)
    log.info("Test the contexts without an effect: relctx impact %s --db %s", others, db)
