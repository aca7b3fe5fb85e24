"""The speed and memory of `relctx effects`: beside lme4, and at scale.

The synthetic studies have participants, sessions, topics, pages and hosts, and 100 page features.
"""

import subprocess
from pathlib import Path
from statistics import median
from typing import Literal

import numpy as np
import pandas as pd

import relctx
from scripts.running import Verdicts, run, verdict
from scripts.simulations.effects.designs import Truth, random_effect, search_design, with_pages
from scripts.simulations.effects.pages import normal_scores
from scripts.timing import RELCTX, Usage, cpu_seconds, measure

_FEATURES, _FAMILIES = 100, 10
_JUDGEMENTS_EACH, _TOPICS, _PAGES = 40, 12, 900


def draw_study(judgements: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The judgements, and a row of features for each page.

    Every 1,000 judgements bring about 560 further pages, and every 10,000 bring 12 further topics.
    A few hosts hold many of the pages. The features are counts, in families that go together.
    """
    rng = np.random.default_rng(1)
    sizes = {"participants": judgements // _JUDGEMENTS_EACH, "judgements": _JUDGEMENTS_EACH}
    design = search_design("session", rng, topics=_TOPICS, pages=_PAGES, **sizes)
    design = with_pages(design, design["page"] + _PAGES * (design["participant"] // 25))
    design["topic"] += _TOPICS * (design["participant"] // 250)
    pages = design["page"].max() + 1
    design["host"] = (pages / 2 * rng.random(pages) ** 3).astype(int)[design["page"]]

    families = rng.normal(size=(_FAMILIES, pages))
    features = pd.DataFrame(
        {
            f"x{number}": rng.poisson(
                np.exp(size + families[number % _FAMILIES] + rng.normal(size=pages))
            )
            for number, size in enumerate(np.linspace(4, -2, _FEATURES))
        }
    )
    scores = normal_scores(features["x0"].to_numpy(float))[design["page"]]
    log_odds = Truth(slope_difference=1).log_odds(design, scores, rng)
    log_odds += random_effect(design["topic"], 0.5, rng) + random_effect(design["host"], 0.5, rng)
    design["grade"] = (log_odds + rng.logistic(size=len(design)) > 0).astype(int)
    return design, features


def stored_study(judgements: int) -> str:
    """Import a study as its user would, and return its warehouse. Only URLs tell its hosts."""
    design, features = draw_study(judgements)
    hosts = design.groupby("page")["host"].first()
    urls = np.array([f"https://site{host}.org/{page}" for page, host in hosts.items()], object)
    features.assign(page=urls).to_csv("pages.csv", index=False)
    design.drop(columns="host").assign(page=urls[design["page"]]).to_csv("study.csv", index=False)
    db = f"{judgements}.duckdb"
    usage = measure([*RELCTX, "import", "study.csv", "--page-features", "pages.csv", "--db", db])
    print(f"import, {judgements:,} judgements: {usage}", flush=True)
    return db


def usage_of_effects(judgements: int) -> Usage:
    db = stored_study(judgements)
    usage = measure([*RELCTX, "effects", "--by", "group", "--jobs", "1", "--db", db])
    print(f"effects, {judgements:,} judgements: {usage}", flush=True)
    return usage


def beside_lme4(fits: int) -> bool:
    db = stored_study(1000)
    ours = median(
        cpu_seconds(lambda: relctx.context_effects("group", db=db, jobs=1)) for _ in range(5)
    )
    design, features = draw_study(1000)
    for name in np.random.default_rng(1).choice(features.columns, fits, replace=False):
        design[name] = normal_scores(features[name].to_numpy(float))[design["page"]]
    command = ["Rscript", str(Path(__file__).with_name("lme4.R"))]
    printed = subprocess.check_output(command, input=design.to_csv(index=False), text=True)
    theirs = _FEATURES * float(printed)
    print(f"1,000 judgements: {ours:.2f} s, against {theirs:.0f} s for lme4")
    return verdict(theirs >= 200 * ours, f"200 times lme4's speed ({theirs / ours:.0f})")


def at_scale(judgements: int) -> Verdicts:
    smaller, larger = usage_of_effects(judgements), usage_of_effects(10 * judgements)
    growth = larger.cpu / smaller.cpu
    yield verdict(smaller.peak_mb < 800, f"{judgements:,} judgements in under 800 MB")
    yield verdict(growth <= 12, f"10 times the judgements in 12 times the time ({growth:.1f})")
    yield verdict(larger.peak_mb < 3000, f"{10 * judgements:,} in under 3 GB")


def main(
    only: Literal["lme4", "scale"] | None = None, judgements: int = 100_000, lme4_fits: int = 10
) -> Verdicts:
    """--judgements is the size of the smaller of two large studies. lme4 fits a few features."""
    if only != "scale":
        yield beside_lme4(lme4_fits)
    if only != "lme4":
        yield from at_scale(judgements)


if __name__ == "__main__":
    run(main)
