"""Measure the peak memory of every model, trained on 90% of each data set in a folder."""

from pathlib import Path

import pandas as pd

from relctx.model_names import MODELS
from scripts.running import Verdicts, run, verdict
from scripts.timing import RELCTX, measure


def main(data: Path) -> Verdicts:
    """DATA is a folder of the UCI data sets as ARFF files."""
    files = sorted(data.glob("*.arff"))
    peak, refusals = 0.0, 0
    for model in MODELS:
        options = ["--models", model, "--scheme", "holdout:1x0.9", "--jobs", "1", "--format", "csv"]
        with open("rows.csv", "wb") as output:
            usage = measure([*RELCTX, "compare", *files, *options], output=output)
        rows = pd.read_csv("rows.csv")
        slowest = rows.loc[rows["seconds"].idxmax()]
        print(f"{model}: {usage}; slowest on {slowest['dataset']}, {slowest['seconds']:.2f} s")
        for row in rows.dropna(subset="note").itertuples():
            print(f"  {row.dataset}: {row.note}")
        peak, refusals = max(peak, usage.peak_mb), refusals + rows["note"].count()
    yield verdict(peak < 2000 and not refusals, f"all on {len(files)} data sets within 2 GB")


if __name__ == "__main__":
    run(main)
