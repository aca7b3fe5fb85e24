"""`relctx effects` against a mixed model for each feature, and its growth with the judgements."""

import argparse
import logging
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

import relctx
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.simulation import Truth, draw_judgements, draw_log_odds, search_design
from scripts.simulations.effects.comparisons import store
from scripts.simulations.effects.outside import as_table, run_r
from scripts.simulations.effects.studies import Pages
from scripts.timing import RELCTX, cpu_seconds, machine, measure, verdict

_JUDGEMENTS_EACH = 40
_FITTED_BY_LME4 = 25


def draw_study(pages: Pages, judgements: int) -> Judgements:
    """A study in which the pages grow with the judgements. Real pages are drawn with repetition."""
    rng, participants = np.random.default_rng(1), judgements // _JUDGEMENTS_EACH
    design = search_design(participants, _JUDGEMENTS_EACH, "session", rng)
    design = replace(design, pages=design.pages + 900 * (design.participants // 25))
    rows = rng.integers(len(pages.values), size=design.pages.max() + 1)[design.pages]
    scores = pages.scores(rows)
    log_odds = draw_log_odds(design, scores[:, 0], Truth(slope_difference=1), rng)
    return draw_judgements(design, scores, log_odds, rng)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder or archive of real pages")
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        relctx.extract_pages(parser.parse_args().pages, db=Path(scratch, "db"))
        pages = Pages.read(Path(scratch, "db"))
    print(machine())
    study = draw_study(pages, 1000)
    features = study.scores.shape[1]
    with tempfile.TemporaryDirectory() as scratch:
        db = store(study, Path(scratch))
        ours = median(
            cpu_seconds(lambda: relctx.context_effects("group", db=db, jobs=1)) for _ in range(5)
        )
    some = np.random.default_rng(1).choice(features, _FITTED_BY_LME4, replace=False)
    fits = run_r("preference", [as_table(replace(study, scores=study.scores[:, some]))])
    theirs = features * fits["seconds"].mean()
    print(f"1,000 judgements, {features} features: {ours:.2f} s, against {theirs:.0f} s for lme4")
    is_met = verdict(theirs >= 100 * ours, f"100 times lme4 ({theirs / ours:.0f})")

    usages = []
    for size in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as scratch:
            db = store(draw_study(pages, size), Path(scratch))
            usages.append(
                measure([*RELCTX, "effects", "--by", "group", "--jobs", "1", "--db", str(db)])
            )
        print(f"{size:,} judgements: {usages[-1]}", flush=True)
    growth = usages[1].cpu / usages[0].cpu
    is_met &= verdict(growth <= 12, f"at most 12 times the cost ({growth:.1f})")
    return verdict(usages[1].peak_mb < 2000, "under 2 GB") and is_met


if __name__ == "__main__":
    sys.exit(not main())
