"""Import a million synthetic judgements, in turn with another installation of relctx."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from scripts.benchmarks.scale import write_judgements
from scripts.timing import RELCTX, Usage, machine, measure, verdict

_JUDGEMENTS = 1_000_000
_MOST_GROWTH = 1.2


def imports(program: list[str], table: Path) -> dict[str, Usage]:
    """What a first import uses, and one that replaces it."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*program, "import", str(table), "--db", f"{folder}/warehouse.duckdb"]
        return {"first": measure(command), "again": measure(command)}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, required=True, help="the other's program")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "judgements.csv")
        write_judgements(table, _JUDGEMENTS)
        rounds = [
            (imports(RELCTX, table), imports([str(arguments.against)], table))
            for _ in range(arguments.rounds)
        ]
    ratios = []
    for kind in ("first", "again"):
        time = median(ours[kind].cpu / theirs[kind].cpu for ours, theirs in rounds)
        memory = median(ours[kind].peak_mb / theirs[kind].peak_mb for ours, theirs in rounds)
        ours, theirs = rounds[-1]
        print(f"{kind}: {time:.2f} times the time, and {memory:.2f} times the memory")
        print(f"  the last round: {ours[kind]}, against {theirs[kind]}")
        ratios += [time, memory]
    return verdict(max(ratios) <= _MOST_GROWTH, f"at most {_MOST_GROWTH} times the other's")


if __name__ == "__main__":
    sys.exit(not main())
