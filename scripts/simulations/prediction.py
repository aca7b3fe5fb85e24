"""The false alarms and the power of `contexts` and `impact`, in designs that could mislead them.

Each synthetic study goes through `import_judgements` and the command's default options, with no
flag that describes its design. Its pages have a few features, given as a table. Only `x0` can have
an effect that holds for new pages, hosts, topics and raters.
"""

import argparse
import logging
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import relctx
from scripts.running import verdict
from scripts.simulations.shares import share

PAGES, FEATURES, SHUFFLES = 300, 4, 19
_STUDIES_PER_WAREHOUSE = 10

Tables = tuple[pd.DataFrame, pd.DataFrame]
"""A study's judgements, and its pages' features."""


def _features(rng: np.random.Generator, pages: int, count: int = FEATURES) -> pd.DataFrame:
    return pd.DataFrame(rng.normal(size=(pages, count))).add_prefix("x")


def _clustered(rng: np.random.Generator, slope: float, owners: np.ndarray) -> Tables:
    """The pages of one owner share their quality, and nearly share all features but `x0`."""
    features = _features(rng, owners.max() + 1).iloc[owners].reset_index(drop=True)
    features = (features + 0.1 * _features(rng, PAGES)).assign(x0=rng.normal(size=PAGES))
    quality = rng.normal(0, 1.5, owners.max() + 1)[owners]
    relevant = rng.random(PAGES) < expit(quality + slope * features["x0"])
    return pd.DataFrame({"page": range(PAGES), "relevant": relevant}), features


def hosts(rng: np.random.Generator, slope: float) -> Tables:
    """Forty hosts, of which a few hold many pages."""
    popularity = np.arange(1, 41) ** -0.7
    owners = rng.choice(40, PAGES, p=popularity / popularity.sum())
    judgements, features = _clustered(rng, slope, owners)
    urls = [f"https://site{owner}.example/{page}" for page, owner in enumerate(owners)]
    return judgements.assign(url=urls), features


def topics(count: int, rng: np.random.Generator, slope: float) -> Tables:
    """Topics of unlike difficulty, which the features recognise."""
    owners = np.arange(PAGES) % count
    judgements, features = _clustered(rng, slope, owners)
    return judgements.assign(topic=owners), features


def raters(count: int, rng: np.random.Generator, slope: float) -> Tables:
    """Raters of unlike strictness and pace judge their own pages. Dwell time tells who judged."""
    owners, features = np.arange(PAGES) % count, _features(rng, PAGES)
    strictness, pace = rng.normal(0, 1.5, count)[owners], rng.normal(0, 1, count)[owners]
    columns = {
        "page": range(PAGES),
        "participant": owners,
        "dwell": np.exp(pace + rng.normal(0, 0.3, PAGES)),
        "relevant": rng.random(PAGES) < expit(slope * features["x0"] - strictness),
    }
    return pd.DataFrame(columns), features


def votes(rng: np.random.Generator, slope: float) -> Tables:
    """A vote says relevant 70% of the time. Pages high in `x1` get nine votes, and others one."""
    features = _features(rng, PAGES)
    pages = np.repeat(np.arange(PAGES), np.where(features["x1"] > 0, 9, 1))
    relevant = rng.random(len(pages)) < expit(0.85 + slope * features["x0"].to_numpy()[pages])
    return pd.DataFrame({"page": pages, "relevant": relevant}), features


def independent(rng: np.random.Generator, slope: float) -> Tables:
    """250 independent pages with twelve features."""
    features = _features(rng, 250, 12)
    relevant = rng.random(250) < expit(slope * features["x0"])
    return pd.DataFrame({"page": range(250), "relevant": relevant}), features


def systems(rng: np.random.Generator, slope: float) -> Tables:
    """Two systems show 20 pages each for 12 topics. The slope of `x0` is opposite for the two. Its
    mean over topics is `slope`, and its standard deviation is 2."""
    pages = np.arange(480)
    topic, system, features = pages // 40, pages % 2, _features(rng, len(pages))
    slopes = rng.normal(slope, 2, 12)[topic] * (2 * system - 1)
    relevant = rng.random(len(pages)) < expit(slopes * features["x0"])
    columns = {"page": pages, "topic": topic, "system": system, "relevant": relevant}
    return pd.DataFrame(columns), features


def _gain_found(db: Path, model: str = "aode") -> pd.Series:
    return relctx.context_gains(db=db, model=model, jobs=1).groupby("study")["significant"].any()


def _impact_found(db: Path) -> pd.Series:
    rows = relctx.context_impact("system", db=db, permutations=SHUFFLES, jobs=1)
    return (rows["p_value"] <= 0.05) & (rows["gain"] > 0)


class Design(NamedTuple):
    draw: Callable[[np.random.Generator, float], Tables]
    planted_slope: float
    found: Callable[[Path], pd.Series] = _gain_found
    """Analyses a warehouse, and says for each study whether anything is significant."""


DESIGNS = {
    "hosts": Design(hosts, 1.0),
    "4-topics": Design(partial(topics, 4), 1.0),
    "12-topics": Design(partial(topics, 12), 1.0),
    "50-topics": Design(partial(topics, 50), 1.0),
    "6-raters": Design(partial(raters, 6), 1.0),
    "30-raters": Design(partial(raters, 30), 1.0),
    "votes": Design(votes, 1.0),
    "pooled": Design(independent, 0.7, partial(_gain_found, model="pooled")),
    "impact": Design(systems, 2.0, _impact_found),
}


def count_findings(design: Design, slope: float, trials: int, seed: int) -> int:
    """How many of so many fresh studies have a significant result."""
    found = 0
    for first in range(0, trials, _STUDIES_PER_WAREHOUSE):
        with tempfile.TemporaryDirectory() as scratch:
            db, table, pages = (Path(scratch, name) for name in ("s.duckdb", "s.csv", "pages.csv"))
            for trial in range(first, min(trials, first + _STUDIES_PER_WAREHOUSE)):
                rng = np.random.default_rng([seed, bool(slope), trial])
                judgements, features = design.draw(rng, slope)
                judgements.to_csv(table, index=False)
                features.to_csv(pages, index_label="page")
                measures = ["dwell"] if "dwell" in judgements else []
                relctx.import_judgements(
                    table, db=db, study=f"trial-{trial}", page_features=pages, features=measures
                )
            found += int(design.found(db).sum())
    return found


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--trials", type=int, default=400, help="of the false alarms")
    parser.add_argument("--power-trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    logging.disable()
    rates = []
    for name in arguments.designs:
        design = DESIGNS[name]
        alarms = count_findings(design, 0, arguments.trials, arguments.seed)
        print(f"{name:10} false alarms {share(alarms, arguments.trials)}", flush=True)
        rates.append(alarms / arguments.trials)
        found = count_findings(design, design.planted_slope, arguments.power_trials, arguments.seed)
        print(f"{name:10} power        {share(found, arguments.power_trials)}", flush=True)
    return all(
        [
            verdict(float(np.mean(rates)) <= 0.055, "at most 5.5% false alarms over all designs"),
            verdict(max(rates) <= 0.07, "at most 7% in each"),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
