"""Fitting simulated studies with the R packages lme4, sandwich and ordinal."""

import subprocess
import tempfile
from io import StringIO
from pathlib import Path

import pandas as pd

from relctx.contexts.effects.inference.judgements import Judgements


def as_table(judgements: Judgements) -> pd.DataFrame:
    """A row for each judgement, with its units, group, grade and scores x0, x1 and so on."""
    columns = {name: unit.labels for name, unit in judgements.units.items()}
    columns |= {"group": judgements.groups.labels, "grade": judgements.grades.astype(int)}
    return pd.DataFrame(columns).join(pd.DataFrame(judgements.scores).add_prefix("x"))


def run_r(task: str, studies: list[pd.DataFrame]) -> pd.DataFrame:
    """Run one function of outside.R on each study, and stack the rows that it returns."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{number}.csv") for number in range(len(studies))]
        for study, file in zip(studies, files, strict=True):
            study.to_csv(file, index=False)
        command = ["Rscript", str(Path(__file__).with_suffix(".R")), task, *map(str, files)]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return pd.read_csv(StringIO(printed))
