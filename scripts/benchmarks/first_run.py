"""Compare the demo's first run, which compiles the kernels, with that of another installation."""

import os
from pathlib import Path
from statistics import median
from typing import Annotated

import duckdb
import pandas as pd
from typer import Option

from scripts.running import Verdicts, run, verdict
from scripts.timing import RELCTX, Command, Usage, measure

_RESULTS = {
    "context_gains": 'study, context, "group", category, gain, p_value, features',
    "context_impact": "study, context, gain, shuffled_gain, p_value",
}


def first_run(program: Command, folder: Path, python_path: str) -> Usage:
    """Run the demo with an empty cache of kernels."""
    environment = {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONPATH": python_path}
    return measure([*program, "demo", folder / "demo"], environment)


def results(folder: Path) -> list[pd.DataFrame]:
    """The numbers that the kernels decide."""
    with duckdb.connect(folder / "demo" / "relctx.duckdb", read_only=True) as connection:
        return [
            connection.sql(f"select {columns} from {view} order by all").df()
            for view, columns in _RESULTS.items()
        ]


def main(against: Annotated[Path, Option()], rounds: int = 3) -> Verdicts:
    """--against is another `relctx` program."""
    wall_shares, cpu_shares, is_same = [], [], True
    for number in range(rounds):
        here, there = Path(f"this-{number}").absolute(), Path(f"other-{number}").absolute()
        this = first_run(RELCTX, here, os.environ.get("PYTHONPATH", ""))
        other = first_run([against], there, "")
        is_same &= all(map(pd.DataFrame.equals, results(here), results(there)))
        print(f"This: {this}. The other: {other}.")
        wall_shares.append(this.wall / other.wall)
        cpu_shares.append(this.cpu / other.cpu)
    wall, cpu = median(wall_shares), median(cpu_shares)
    print(f"Median share of the other's time: {wall:.0%} of its wall time, {cpu:.0%} of its CPU")
    yield verdict(wall <= 0.6, "at most 60% of the other's wall time")
    yield verdict(is_same, "the same gains and impact")


if __name__ == "__main__":
    run(main)
