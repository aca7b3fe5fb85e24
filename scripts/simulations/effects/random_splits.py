"""The false alarms of `effects` where a real study's participants are split at random."""

import argparse
import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import relctx
from scripts.running import verdict

_OUTCOMES = ("relevant", "grade")


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judgements", type=Path, help="a CSV file with a column `participant`")
    parser.add_argument("page_features", type=Path)
    parser.add_argument("--relevant", required=True)
    parser.add_argument("--only", nargs="+", choices=_OUTCOMES, default=_OUTCOMES)
    parser.add_argument("--trials", type=int, default=200, help="the number of splits")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    logging.disable()
    study, rng = pd.read_csv(arguments.judgements), np.random.default_rng(arguments.seed)
    people, names = pd.factorize(study["participant"])
    splits = {
        f"split_{n}": rng.permutation(len(names))[people] % 2 for n in range(arguments.trials)
    }
    table = study.join(pd.DataFrame(splits))
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch, "splits.duckdb")
        relctx.import_judgements(
            table, db=db, relevant=arguments.relevant, page_features=arguments.page_features
        )
        summary = pd.concat(
            relctx.context_effects(list(splits), db=db, outcome=outcome, jobs=arguments.jobs)
            for outcome in arguments.only
        ).query("context != 'all'")
    print(f"Tests that could not be made: {summary['p_value'].isna().sum()} of {len(summary)}")
    summary = summary.dropna(subset="p_value")
    alarms = summary.assign(percent=100 * (summary["p_value"] <= 0.05))
    rates = alarms.groupby(["question", "outcome"]).agg({"percent": "mean", "p_value": "count"})
    print(rates.rename(columns={"p_value": "tests"}).to_string())
    return verdict(rates["percent"].max() <= 7, "at most 7% in each case")


if __name__ == "__main__":
    sys.exit(not main())
