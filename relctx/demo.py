"""`relctx demo`: every step from pages to a report, on synthetic studies with known effects."""

import shlex
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from relctx.arguments import require_at_least, require_seed
from relctx.contexts.effects.analysis import effect_tables
from relctx.contexts.gains.analysis import context_gains
from relctx.contexts.impact.analysis import context_impact
from relctx.ingest.judgements import import_judgements
from relctx.ingest.pages import extract_pages
from relctx.output.checksums import folder_files
from relctx.output.files import OutputFile, check_files, write_files
from relctx.parallel import Workers
from relctx.parallel.progress import PROGRESS
from relctx.report.writing import is_own_page, write_report
from relctx_studies.example.design import CONTEXTS, LARGE, MEASURES, PLANTED, Effect
from relctx_studies.example.folder import WAREHOUSE, check_folder, write_example
from relctx_warehouse.connection import locate

_SHUFFLES = 39
"""The fewest shuffles with which two contexts can be significant at 5% after Holm's correction."""
_REPEATS = 5
"""The planted effects are large, so that a few cross-validations give a steady verdict."""
_REPORT = "report.html"
_LARGE_EFFECTS = [effect.context for effect in PLANTED if effect.log_odds == LARGE]
_CHECKSUMS = ".relctx-demo-checksums"
_ADVICE = "Move it, or give another folder."


class DemoResults(NamedTuple):
    gains: pd.DataFrame
    impact: pd.DataFrame
    """The test of the contexts with a large effect."""
    effects: dict[str, pd.DataFrame]


def run_demo(folder: Path, *, seed: int = 1, jobs: int | None = None) -> DemoResults:
    """Write the studies, analyse them, and write their report."""
    require_seed(seed)
    require_at_least(1, jobs=jobs)
    db = locate(folder / WAREHOUSE)
    with PROGRESS.step("Writing two synthetic studies"):
        pages, tables = _write_studies(folder, seed)
    extract_pages(pages, db=db, jobs=jobs)
    for table in tables:
        import_judgements(table, db=db)
    effects = effect_tables(CONTEXTS, db=db, seed=seed, workers=Workers(jobs))
    gains = context_gains(CONTEXTS, db=db, seed=seed, jobs=jobs)
    impact = context_impact(
        _LARGE_EFFECTS, db=db, permutations=_SHUFFLES, repeats=_REPEATS, seed=seed, jobs=jobs
    )
    with PROGRESS.step("Writing the report"):
        write_report(folder / _REPORT, db=db, title="Relevance in context: two synthetic studies")
    return DemoResults(gains, impact, effects)


def _write_studies(folder: Path, seed: int) -> tuple[Path, list[Path]]:
    """Like `write_example`, but refuse to replace a file that the user has edited."""
    check_folder(folder)
    check_files([OutputFile(folder / _REPORT, b"", is_own_page)], _ADVICE)
    with tempfile.TemporaryDirectory(prefix="relctx-") as draft:
        pages, tables = write_example(Path(draft), seed)
        written = (path for path in Path(draft).rglob("*") if path.is_file())
        contents = {path.relative_to(draft).as_posix(): path.read_bytes() for path in written}
    write_files(folder_files(folder / _CHECKSUMS, contents), _ADVICE)
    return folder / pages.name, [folder / table.name for table in tables]


def describe_demo(effects: dict[str, pd.DataFrame], folder: Path) -> str:
    """Say whether each planted effect was found, what else was, and what to try next."""
    summary = effects["summary"]
    lines = [f"Two synthetic studies have {len(PLANTED)} planted effects, and no others.", ""]
    is_planted = pd.Series(False, summary.index)
    for number, effect in enumerate(PLANTED, 1):
        is_asked = _is_about(summary, effect)
        is_planted |= is_asked
        verdict = _verdict(effect, summary[is_asked].iloc[0], effects["contrasts"])
        lines += [f"{number}. {effect.sentence}", f"   {verdict}"]
    others = summary[~is_planted & summary["p_value"].notna()]
    db = shlex.quote(str(folder / WAREHOUSE))
    lines += [
        "",
        f"False alarms: {others['significant'].sum()} in the {len(others)} other tests.",
        "",
        f"Open the report: {folder / _REPORT}",
        "See the numbers behind a finding:",
        f"  relctx effects --by search_stage --db {db}",
    ]
    return "\n".join(lines) + "\n"


def _is_about(rows: pd.DataFrame, effect: Effect) -> "pd.Series[bool]":
    is_context = (rows["study"] == effect.study) & (rows["context"] == effect.context)
    return is_context & (rows["question"] == "preference")


def _verdict(effect: Effect, test: "pd.Series[Any]", contrasts: pd.DataFrame) -> str:
    """An effect is found if a significant feature measures its trait, in the planted direction."""
    named = test["features"].split(", ") if test["significant"] else []
    rising = contrasts[
        _is_about(contrasts, effect)
        & (contrasts["group"] == effect.favouring)
        & (contrasts["versus"] == effect.avoiding)
        & (contrasts["ci_low"] > 0)
    ]
    found = [
        name for name in named if name in MEASURES[effect.trait] and name in set(rising["feature"])
    ]
    if not found:
        return f"Not found in {effect.study}."
    p = "p < 0.001" if test["p_adjusted"] < 0.001 else f"p = {test['p_adjusted']:.3f}"
    return f"Found in {effect.study}, through the feature {found[0]} ({p})."
