"""What the simulations share: their options, and a scratch warehouse for each trial."""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from relctx_warehouse.connection import writing
from scripts.simulations.effects.trials import quiet


def parse_arguments(description: str | None, trials: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--topics", type=int, nargs="+", default=[25, 50])
    parser.add_argument("--trials", type=int, default=trials)
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def warehouses(count: int) -> Iterator[Path]:
    """So many empty warehouses, one after the other. A copy is quicker to make than a new one."""
    with tempfile.TemporaryDirectory() as scratch, quiet():
        empty = Path(scratch, "empty.duckdb")
        with writing(empty):
            pass
        for _ in range(count):
            yield Path(shutil.copyfile(empty, empty.with_name("trial.duckdb")))


def covers(rows: pd.DataFrame, truth: pd.Series) -> pd.Series:
    """Whether each interval holds the true value. A missing interval does not."""
    return (rows["ci_low"] <= truth) & (truth <= rows["ci_high"])
