"""Measure each test's rate of false alarms, on groups of real pages with random labels.

The groups go through `import_judgements` and `context_gains`, as a user's would.
"""

import sys
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np
import pandas as pd

import relctx
from scripts.running import Verdicts, run, verdict
from scripts.simulations.shares import share

SIZES = (60, 100, 140, 200, 250)
RELEVANT_SHARES = (0.5, 0.25)


def random_judgements(names: pd.Series, groups: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    shapes = islice(cycle(product(SIZES, RELEVANT_SHARES)), groups)
    return pd.concat(
        pd.DataFrame(
            {
                "page": rng.choice(names, size, replace=False),
                "relevant": np.arange(size) < share * size,
                "trial": trial,
            }
        )
        for trial, (size, share) in enumerate(shapes)
    )


def summary(gains: pd.DataFrame) -> dict[str, float]:
    trials = gains.groupby("group")
    return {
        "groups": trials.ngroups,
        "held out: any significant %": 100 * trials["significant"].any().mean(),
        "held out: mean gain": gains["gain"].mean(),
        "thesis: any significant %": 100 * trials["thesis_significant"].any().mean(),
        "thesis: best gain": trials["thesis_gain"].max().mean(),
    }


def main(pages: Path, urls: Path | None = None, groups: int = 200, seed: int = 1) -> Verdicts:
    """PAGES is a folder of 250 or more pages. --urls is a table with the columns file and url."""
    relctx.extract_pages(pages, urls=urls)
    names = relctx.query("select name from pages order by name")["name"]
    random_judgements(names, groups, seed).to_csv("random.csv", index=False)
    relctx.import_judgements("random.csv")
    gains = relctx.context_gains("trial", seed=seed)

    gains = gains[gains["context"] == "trial"]
    if gains["gain"].isna().any():
        sys.exit(f"A group was not modelled: {gains['note'][gains['gain'].isna()].iloc[0]}")
    rows = {f"{size} documents": summary(part) for size, part in gains.groupby("documents")}
    rows["all"] = total = summary(gains)
    print(pd.DataFrame(rows).T.round(1).to_string())
    false_alarms = int(gains.groupby("group")["significant"].any().sum())
    print(f"Groups with a held-out false alarm: {share(false_alarms, groups)}")
    yield verdict(total["held out: any significant %"] <= 8, "false alarms in at most 8%")
    yield verdict(abs(total["held out: mean gain"]) <= 1, "mean gain within 1 point of zero")


if __name__ == "__main__":
    run(main)
