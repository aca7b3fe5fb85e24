"""Compare the demo's first run, which compiles the kernels, with that of another installation."""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import duckdb
import pandas as pd

from scripts.timing import RELCTX, Usage, machine, measure, verdict

_RESULTS = {
    "context_gains": 'study, context, "group", category, gain, p_value, features',
    "context_impact": "study, context, gain, shuffled_gain, p_value",
}


def first_run(program: Sequence[str | Path], folder: Path, python_path: str) -> Usage:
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


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, required=True, help="another `relctx` program")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(machine())
    wall_shares, cpu_shares, is_same = [], [], True
    for _ in range(arguments.rounds):
        with tempfile.TemporaryDirectory() as scratch:
            here, there = Path(scratch, "this"), Path(scratch, "other")
            this = first_run(RELCTX, here, os.environ.get("PYTHONPATH", ""))
            other = first_run([arguments.against], there, "")
            is_same &= all(map(pd.DataFrame.equals, results(here), results(there)))
        print(f"This: {this}. The other: {other}.")
        wall_shares.append(this.wall / other.wall)
        cpu_shares.append(this.cpu / other.cpu)
    wall, cpu = median(wall_shares), median(cpu_shares)
    print(f"Median share of the other's time: {wall:.0%} of its wall time, {cpu:.0%} of its CPU")
    is_quick = verdict(wall <= 0.6, "at most 60% of the other's wall time")
    return verdict(is_same, "the same gains and impact") and is_quick


if __name__ == "__main__":
    sys.exit(not main())
