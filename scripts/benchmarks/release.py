"""Compare whole commands with those of an earlier release, side by side.

The release is installed from this repository's history, with the versions that it had locked.
"""

import argparse
import io
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

import pandas as pd

from scripts.benchmarks.scale import write_judgements
from scripts.timing import Usage, machine, measure, verdict

RELEASE = "ba0e372"
_ROUNDS = 9
_JUDGEMENTS = 1_000_000

Programs = dict[str, Path]


def install(commit: str, folder: Path) -> Path:
    """Check out a commit, install it, and return its program."""
    repository = Path(__file__).parents[2]
    subprocess.run(["git", "clone", "--quiet", repository, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
    subprocess.run(["uv", "sync", "--quiet", "--locked", "--no-dev"], cwd=folder, check=True)
    return folder / ".venv" / "bin" / "relctx"


def waiting(programs: Programs, data: Path, scratch: Path) -> bool:
    """`contexts --by topic` and `status` on Syskill and Webert's study, once it is compiled."""
    study, urls, results = data / "syskill-webert", data / "syskill-webert.csv", {}
    for name, program in programs.items():
        db = ["--db", str(scratch / f"{name}.duckdb")]
        measure([program, "extract", study, "--urls", urls, *db])
        measure([program, "import", study, "--relevant", "hot", *db])
        command = [str(program), "contexts", "--by", "topic", "--format", "csv", *db]
        printed = subprocess.run(command, capture_output=True, check=True).stdout
        results[name] = pd.read_csv(io.BytesIO(printed))

    def seconds(name: str) -> float:
        commands = ["contexts", "--by", "topic"], ["status"]
        db = scratch / f"{name}.duckdb"
        return sum(measure([programs[name], *command, "--db", db]).cpu for command in commands)

    rounds = [(seconds("now"), seconds("release")) for _ in range(_ROUNDS)]
    now, before = map(median, zip(*rounds, strict=True))
    share = median(ours / theirs for ours, theirs in rounds)
    print(f"contexts and status: {now:.2f} s of CPU against {before:.2f} s, or {share:.0%}")
    changed = [
        name for name, own in results["release"].items() if not own.equals(results["now"][name])
    ]
    print(f"Columns that differ: {', '.join(changed) or 'none'}")
    is_same = verdict(
        set(changed) <= {"detectable_gain"}, "the same numbers, but for a corrected one"
    )
    return verdict(share <= 0.6, "at most 60% of the release's time") and is_same


def demo(programs: Programs, data: Path, scratch: Path) -> bool:
    """The demo, with kernels that have yet to be compiled."""
    used: dict[str, Usage] = {}
    for name, program in programs.items():
        cache = {"NUMBA_CACHE_DIR": str(scratch / f"{name}-cache")}
        used[name] = measure([program, "demo", scratch / f"{name}-demo"], cache)
        print(f"demo, {name}: {used[name]}")
    is_small = verdict(used["now"].peak_mb < 1000, "under 1 GB a process")
    return verdict(used["now"].wall <= used["release"].wall, "no longer than before") and is_small


def importing(programs: Programs, data: Path, scratch: Path) -> bool:
    """A million synthetic judgements."""
    table = scratch / "judgements.csv"
    write_judgements(table, _JUDGEMENTS)
    used: dict[str, Usage] = {}
    for name, program in programs.items():
        used[name] = measure([program, "import", table, "--db", scratch / f"{name}-import.duckdb"])
        print(f"import, {name}: {used[name]}")
    ratio = used["release"].cpu / used["now"].cpu
    is_small = verdict(used["now"].peak_mb <= 1000, "within 1 GB")
    return verdict(ratio >= 3, f"3 times as fast ({ratio:.1f})") and is_small


COMPARISONS: dict[str, Callable[[Programs, Path, Path], bool]] = {
    "waiting": waiting,
    "demo": demo,
    "import": importing,
}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder laid out as docs/performance.md says")
    parser.add_argument("--only", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    parser.add_argument("--release", type=Path, help=f"its program, if {RELEASE} is installed")
    arguments = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        programs = {
            "now": Path(sys.executable).with_name("relctx"),
            "release": arguments.release or install(RELEASE, scratch / "release"),
        }
        results = [COMPARISONS[name](programs, arguments.data, scratch) for name in arguments.only]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
