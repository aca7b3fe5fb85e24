"""Run the benchmarks, each in its own process, and report whether each target was met."""

import argparse
import subprocess
import sys
from pathlib import Path


def benchmarks(data: Path) -> dict[str, list[str | Path]]:
    """Return the command-line arguments of each benchmark."""
    return {
        "selection": [data / "syskill-webert", "--urls", data / "syskill-webert.csv"],
        "effects": [],
        "impact": [],
        "judges": [data / "dl21"],
        "extraction": [data / "pages"],
        "models": [data / "uci"],
        "memory": [data / "uci"],
        "genes": [data / "genes" / "golub.csv.gz"],
        "workers": [data / "uci"],
        "scale": [],
        "growth": [],
        "small_files": [],
        "documents": [data],
        "second_run": [data / "ms-credibility"],
    }


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder laid out as docs/performance.md says")
    parser.add_argument("--only", nargs="+", choices=benchmarks(Path()))
    arguments = parser.parse_args()
    verdicts: list[str] = []
    failures = 0
    for name, inputs in benchmarks(arguments.data).items():
        if arguments.only and name not in arguments.only:
            continue
        print(f"\n== {name}", flush=True)
        command = [sys.executable, "-m", f"scripts.benchmarks.{name}", *inputs]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        print(done.stdout, end="", flush=True)
        targets = [line for line in done.stdout.splitlines() if line.startswith("Target")]
        verdicts += (f"{name:11}{line}" for line in targets or ["The benchmark did not finish."])
        failures += done.returncode != 0
    print("", *verdicts, sep="\n")
    return not failures


if __name__ == "__main__":
    sys.exit(not main())
