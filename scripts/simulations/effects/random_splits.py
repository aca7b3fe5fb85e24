"""The false alarms of `effects` where a real study's participants are split at random."""

import argparse
import logging
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import relctx
from scripts.timing import verdict


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judgements", type=Path, help="a CSV file with a column `participant`")
    parser.add_argument("page_features", type=Path)
    parser.add_argument("--relevant", required=True)
    parser.add_argument("--splits", type=int, default=200)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    logging.disable()
    study, rng = pd.read_csv(arguments.judgements), np.random.default_rng(1)
    people, names = pd.factorize(study["participant"])
    splits = {
        f"split_{n}": rng.permutation(len(names))[people] % 2 for n in range(arguments.splits)
    }
    scratch = Path(tempfile.mkdtemp())
    db, table = scratch / "db", scratch / "study.csv"
    study.join(pd.DataFrame(splits)).to_csv(table, index=False)
    relctx.import_judgements(
        table, db=db, relevant=arguments.relevant, page_features=arguments.page_features
    )
    summary = pd.concat(
        relctx.context_effects(
            list(splits), db=db, outcome=outcome, resamples=999, jobs=arguments.jobs
        )
        for outcome in ("relevant", "grade")
    ).query("context != 'all'")
    shutil.rmtree(scratch)
    alarms = summary.assign(percent=100 * (summary["p_value"] <= 0.05))
    rates = alarms.groupby(["question", "outcome"]).agg({"percent": "mean", "p_value": "count"})
    print(rates.rename(columns={"p_value": "tests"}).to_string())
    return verdict(rates["percent"].max() <= 7, "at most 7% in each case")


if __name__ == "__main__":
    sys.exit(not main())
