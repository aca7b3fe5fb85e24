"""Measure the peak memory of every model, trained on 90% of each data set in a folder."""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd

from relctx.model_names import MODELS
from scripts.timing import RELCTX, machine, measure, verdict


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of the UCI data sets as ARFF files")
    files = list(map(str, sorted(parser.parse_args().data.glob("*.arff"))))
    print(machine())
    peak, refusals = 0.0, 0
    for model in MODELS:
        options = ["--models", model, "--scheme", "holdout:1x0.9", "--jobs", "1", "--format", "csv"]
        with tempfile.TemporaryFile() as output:
            usage = measure([*RELCTX, "compare", *files, *options], output=output)
            output.seek(0)
            rows = pd.read_csv(output)
        slowest = rows.loc[rows["seconds"].idxmax()]
        print(f"{model}: {usage}; slowest on {slowest['dataset']}, {slowest['seconds']:.2f} s")
        for row in rows.dropna(subset="note").itertuples():
            print(f"  {row.dataset}: {row.note}")
        peak, refusals = max(peak, usage.peak_mb), refusals + rows["note"].count()
    return verdict(peak < 2000 and not refusals, f"all on {len(files)} data sets within 2 GB")


if __name__ == "__main__":
    sys.exit(not main())
