"""Measure each test's rate of false alarms, on groups of real pages with random labels.

The groups go through `import_judgements` and `context_gains`, as a user's would.
"""

import argparse
import sys
import tempfile
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

import relctx
from scripts.timing import verdict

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


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help=f"a folder of {max(SIZES)} or more saved pages")
    parser.add_argument("--urls", type=Path, help="a table with the columns file and url")
    parser.add_argument("--groups", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        db, table = Path(scratch, "random.duckdb"), Path(scratch, "random.csv")
        relctx.extract_pages(arguments.pages, db=db, urls=arguments.urls)
        names = relctx.query("select name from pages order by name", db=db)["name"]
        random_judgements(names, arguments.groups, arguments.seed).to_csv(table, index=False)
        relctx.import_judgements(table, db=db)
        gains = relctx.context_gains("trial", db=db, seed=arguments.seed)

    gains = gains[gains["context"] == "trial"]
    if gains["gain"].isna().any():
        sys.exit(f"A group was not modelled: {gains['note'][gains['gain'].isna()].iloc[0]}")
    rows = {f"{size} documents": summary(part) for size, part in gains.groupby("documents")}
    rows["all"] = total = summary(gains)
    print(pd.DataFrame(rows).T.round(1).to_string())
    false_alarms = int(gains.groupby("group")["significant"].any().sum())
    low, high = binomtest(false_alarms, arguments.groups).proportion_ci()
    interval = f"95% interval {low:.1%} to {high:.1%}"
    print(f"Held out: {false_alarms} of {arguments.groups} groups ({interval})")
    return all(
        [
            verdict(total["held out: any significant %"] <= 8, "false alarms in at most 8%"),
            verdict(abs(total["held out: mean gain"]) <= 1, "mean gain within 1 point of zero"),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
