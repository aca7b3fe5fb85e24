"""`relctx demo`: a study file and its run, on synthetic studies with known effects."""

import shlex
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from relctx.arguments import require_seed
from relctx.output.checksums import folder_files
from relctx.output.files import OutputFile, check_files, write_files
from relctx.output.numbers import p_text
from relctx.parallel import Workers
from relctx.parallel.progress import PROGRESS
from relctx.report.findings import planned_verdicts
from relctx.report.writing import is_own_page
from relctx.study.files import REPORT
from relctx.study.running import study_results
from relctx.study.study_file import DEFAULT_NAME
from relctx_studies.example.design import MEASURES, PLANTED, Effect
from relctx_studies.example.folder import WAREHOUSE, check_folder, example_files
from relctx_warehouse.connection import locate, reading
from relctx_warehouse.runs import load_results

_CHECKSUMS = ".relctx-demo-checksums"
_ADVICE = "Move it, or give another folder."


class DemoResults(NamedTuple):
    gains: pd.DataFrame
    effects: dict[str, pd.DataFrame]
    """The `summary` and the `contrasts` of the study file's tests, corrected as in its paper."""


def run_demo(folder: Path, *, seed: int = 1, jobs: int | None = None) -> DemoResults:
    """Write the studies with their study file, and run that."""
    require_seed(seed)
    workers, db = Workers(jobs), locate(folder / WAREHOUSE)
    with PROGRESS.step("Writing two synthetic studies"):
        write_studies(folder, seed)
    results = study_results(folder, db=db, force=False, workers=workers)
    with reading(results.db) as connection:
        verdicts = planned_verdicts(connection, results.description)
        gains = load_results(connection, "context_gains", list(results.description.other_runs))
    gains = gains.sort_values("study", kind="stable", ignore_index=True).drop(columns="run_id")
    summary = pd.DataFrame([verdict.row for verdict in verdicts])
    contrasts = pd.concat([verdict.contrasts for verdict in verdicts], ignore_index=True)
    return DemoResults(gains, {"summary": summary, "contrasts": contrasts})


def write_studies(folder: Path, seed: int) -> None:
    """Write the example to a new or empty folder, or over an earlier one that was not edited."""
    check_folder(folder)
    check_files([OutputFile(folder / REPORT, b"", is_own_page)], _ADVICE)
    write_files(folder_files(folder / _CHECKSUMS, example_files(seed)), _ADVICE)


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
    file = shlex.quote(str(folder / DEFAULT_NAME))
    lines += [
        "",
        f"False alarms: {others['significant'].sum()} in the {len(others)} other tests.",
        "",
        f"Open the report: {folder / REPORT}",
        f"Edit the study file, and then: relctx run {file}",
    ]
    return "\n".join(lines) + "\n"


def _is_about(rows: pd.DataFrame, effect: Effect) -> "pd.Series[bool]":
    is_context = (rows["study"] == effect.study) & (rows["context"] == effect.context)
    return is_context & (rows["question"] == "preference")


def _verdict(effect: Effect, test: "pd.Series[Any]", contrasts: pd.DataFrame) -> str:
    """An effect is found if a significant feature measures its trait, in the planted direction."""
    named = test["features"].split(", ") if test["significant"] else []
    pairs = contrasts[_is_about(contrasts, effect)]
    is_forward = (pairs["group"] == effect.favouring) & (pairs["versus"] == effect.avoiding)
    is_backward = (pairs["group"] == effect.avoiding) & (pairs["versus"] == effect.favouring)
    rising = pairs[(is_forward & (pairs["ci_low"] > 0)) | (is_backward & (pairs["ci_high"] < 0))]
    found = [
        name for name in named if name in MEASURES[effect.trait] and name in set(rising["feature"])
    ]
    if not found:
        return f"Not found in {effect.study}."
    return (
        f"Found in {effect.study}, through the feature {found[0]} ({p_text(test['p_adjusted'])})."
    )
