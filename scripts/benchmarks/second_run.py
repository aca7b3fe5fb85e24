"""Compare a second `relctx run` of the credibility study, with nothing changed, with the first."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from scripts.timing import RELCTX, machine, measure, verdict

_STUDY_FILE = Path(__file__).parents[2] / "examples" / "ms-credibility" / "study.toml"


def _written(folder: Path) -> dict[Path, bytes]:
    paths = [folder / "report.html", *(folder / "paper").iterdir()]
    return {path: path.read_bytes() for path in paths}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the study's ratings and pages")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file in (*data.iterdir(), _STUDY_FILE):
            shutil.copyfile(file, folder / file.name)
        first, written = measure([*RELCTX, "run", folder]), _written(folder)
        second = measure([*RELCTX, "run", folder])
        is_same = _written(folder) == written
        file = folder / "study.toml"
        file.write_text(file.read_text("utf-8").replace('"website"', '"site"'), "utf-8")
        reworded = measure([*RELCTX, "run", folder])
    print(machine())
    print(f"First run: {first}\nSecond run: {second}\nWith a changed word: {reworded}")
    print(f"Ratio: {second.cpu / first.cpu:.2f} in CPU, {second.wall / first.wall:.2f} in all")
    is_quick = second.cpu <= first.cpu / 3 and second.wall <= first.wall / 3
    return verdict(is_quick, "at most a third of the time") & verdict(is_same, "the same bytes")


if __name__ == "__main__":
    sys.exit(not main())
