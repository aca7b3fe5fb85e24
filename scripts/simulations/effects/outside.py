"""Fitting synthetic studies with the R packages lme4, sandwich and ordinal."""

import subprocess
import tempfile
from io import StringIO
from pathlib import Path

import pandas as pd


def run_r(task: str, studies: list[pd.DataFrame]) -> pd.DataFrame:
    """Run one function of outside.R on each study, and stack the rows that it returns.

    A study has a row for each judgement, with its units, its `group` as a number, its `grade`, and
    its features' scores in columns whose names begin with x.
    """
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{number}.csv") for number in range(len(studies))]
        for study, file in zip(studies, files, strict=True):
            study.to_csv(file, index=False)
        command = ["Rscript", str(Path(__file__).with_suffix(".R")), task, *map(str, files)]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return pd.read_csv(StringIO(printed))
