"""Recompute the tables of the thesis's chapters 3 and 4, and those of Hall and Frank's slides.

Each cell gives our figure, and the printed one in brackets. `!` marks a difference that is
larger than the tolerance.
"""

import argparse
from pathlib import Path

import pandas as pd

from scripts.reproduction.chapter_3 import rivals, semi_naive
from scripts.reproduction.ensembles import ensembles
from scripts.reproduction.experiment import Reproduction
from scripts.reproduction.slides import slides
from scripts.reproduction.trees import trees


def main() -> None:
    parts = {part.__name__: part for part in (semi_naive, rivals, trees, ensembles, slides)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of the UCI data sets as ARFF files")
    parser.add_argument("printed", type=Path, help="a folder of the printed tables as CSV files")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--only", nargs="+", metavar="DATASET")
    arguments = parser.parse_args()
    work = Reproduction(arguments.data, arguments.printed, arguments.only)
    for part in arguments.parts:
        parts[part](work)
    print(f"\nAgreement with the published figures\n{pd.DataFrame(work.agreement).T.to_string()}")


if __name__ == "__main__":
    main()
