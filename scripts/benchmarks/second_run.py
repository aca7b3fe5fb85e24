"""Compare a second `relctx run` of the credibility study, with nothing changed, with the first."""

import shutil
from pathlib import Path

from scripts.running import Verdicts, run, verdict
from scripts.timing import RELCTX, measure

_STUDY_FILE = Path(__file__).parents[2] / "examples" / "ms-credibility" / "study.toml"


def _written() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in [Path("report.html"), *Path("paper").iterdir()]}


def main(data: Path) -> Verdicts:
    """DATA is the folder of the study's ratings and pages."""
    for file in (*data.iterdir(), _STUDY_FILE):
        shutil.copyfile(file, file.name)
    first, written = measure([*RELCTX, "run"]), _written()
    second = measure([*RELCTX, "run"])
    is_same = _written() == written
    file = Path("study.toml")
    file.write_text(file.read_text("utf-8").replace('"website"', '"site"'), "utf-8")
    reworded = measure([*RELCTX, "run"])
    print(f"First run: {first}\nSecond run: {second}\nWith a changed word: {reworded}")
    print(f"Ratio: {second.cpu / first.cpu:.2f} in CPU, {second.wall / first.wall:.2f} in all")
    is_quick = second.cpu <= first.cpu / 3 and second.wall <= first.wall / 3
    yield verdict(is_quick, "at most a third of the time")
    yield verdict(is_same, "the same bytes")


if __name__ == "__main__":
    run(main)
