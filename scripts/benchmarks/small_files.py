"""Whole commands on small synthetic files that could take much time or memory.

Each runs at its awkward size and at a tenth of that. Start-up is its time on a tiny input.
"""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from openpyxl import Workbook

from scripts.running import Verdicts, run, verdict
from scripts.timing import RELCTX, Command, Usage, measure

_LEAST_SECONDS = 0.3
"""Less time than this, beyond start-up, is mostly noise."""
_COMPARE = ["--models", "nb", "--scheme", "cv:1x10", "--jobs", "1"]


def stray_cell(file: Path, size: int) -> Command:
    book = Workbook()
    sheet = book.worksheets[0]
    for row in (["page", "relevant"], ["a", 1], ["b", 0]):
        sheet.append(row)
    sheet[f"CV{size}"] = "x"
    book.save(file)
    return ["import", file, "--skip-bad-rows"]


def selectors(file: Path, size: int) -> Command:
    declarations = "".join(f"--v{n}:red;" for n in range(size))
    file.write_text(f"<style>{','.join(['body'] * size)}{{{declarations}color:red}}</style><p>")
    return ["extract", file]


def media_digits(file: Path, size: int) -> Command:
    file.write_text(f"<style>@media (min-width:{'1' * size}x){{body{{color:red}}}}</style><p>")
    return ["extract", file]


def attributes(file: Path, size: int) -> Command:
    header = "".join(f"@attribute x{n} {{0,1}}\n" for n in range(size))
    rows = "".join(f"{f'{n % 2},' * size}{n % 2}\n" for n in range(20))
    file.write_text(f"@relation r\n{header}@attribute c {{0,1}}\n@data\n{rows}")
    return ["compare", file, *_COMPARE]


def classes(file: Path, size: int) -> Command:
    file.write_text("x,class\n" + "".join(f"v{n % 7},c{n % size}\n" for n in range(4000)))
    return ["compare", file, *_COMPARE]


def contexts(file: Path, size: int) -> Command:
    """The pairs of contexts grow with the square of their number, so `size` counts the pairs."""
    rng, columns = np.random.default_rng(1), round((2 * size) ** 0.5 + 0.5)
    table = pd.DataFrame(rng.integers(3, size=(800, columns))).add_prefix("c")
    table.assign(page=range(800), relevant=rng.integers(2, size=800)).to_csv(file, index=False)
    measure([*RELCTX, "import", file], {"RELCTX_DB": f"{file}.duckdb"})
    return ["groups", "--all"]


def new_keys(file: Path, size: int) -> Command:
    rows = ({"page": n, "relevant": n % 2, f"key{n}": 1} for n in range(size))
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return ["import", file]


SIZES = {
    stray_cell: 1_000_000,
    selectors: 5000,
    media_digits: 20_000,
    attributes: 25_000,
    classes: 200,
    contexts: 190,
    new_keys: 3000,
}


def usage(prepare: Callable[[Path, int], Command], size: int) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "input")
        command = [*RELCTX, *prepare(file, size)]
        return measure(command, {"RELCTX_DB": f"{file}.duckdb"}, refusal="past the limit")


def main() -> Verdicts:
    ratios, peaks = [], []
    usage(classes, 2)  # This compiles the model.
    for prepare, size in SIZES.items():
        tiny, usual, large = (usage(prepare, count) for count in (4, size // 10, size))
        ratios.append((large.cpu - tiny.cpu) / max(usual.cpu - tiny.cpu, _LEAST_SECONDS))
        peaks.append(max(usual.peak_mb, large.peak_mb))
        print(
            f"{prepare.__name__:13}start-up {tiny.cpu:.1f} s, a tenth {usual.cpu:.1f} s, "
            f"whole {large.cpu:.1f} s ({ratios[-1]:.1f}x), {peaks[-1]:.0f} MB",
            flush=True,
        )
    yield verdict(max(ratios) <= 12, "at most 12 times the cost")
    yield verdict(max(peaks) < 2000, "under 2 GB")


if __name__ == "__main__":
    run(main)
