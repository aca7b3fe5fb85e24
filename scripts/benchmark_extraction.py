"""Extraction beside BeautifulSoup's bare parse of the same pages, in CPU time.

relctx's side is all of `extract_pages` with one worker, whose time is counted too: finding and
reading the files, the 116 features, PageRank, and writing a new warehouse. BeautifulSoup is handed
decoded text from memory.
"""

import argparse
import sys
import tempfile
import warnings
from pathlib import Path
from statistics import median

from bs4 import BeautifulSoup

import relctx
from relctx.parallel.local import LocalPool
from relctx.parallel.pool import stream
from relctx_extractors import cascade, css
from relctx_extractors.decoding import decode
from relctx_extractors.extraction import Task, extract
from relctx_extractors.sources.inventory import Inventory
from timing import cpu_seconds, machine, python_cpu_seconds, verdict


def forget_pages(_: object = None) -> None:
    """No round may profit from stylesheets that an earlier one parsed."""
    for module in (css, cascade):
        for function in vars(module).values():
            if hasattr(function, "cache_clear"):
                function.cache_clear()


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of saved pages")
    parser.add_argument("--urls", type=Path, help="a table with the columns file and url")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    files = list(Inventory([arguments.pages]).pages())
    pages = [decode(Path(file.place.file).read_bytes()).text for file in files]
    warnings.simplefilter("ignore")

    def parse() -> None:
        for page in pages:
            BeautifulSoup(page, "lxml")

    def features_alone() -> None:
        forget_pages()
        for file in files:
            extract(Task(file))

    def whole() -> None:
        list(stream(LocalPool(1), forget_pages, [[None]], print))
        with tempfile.TemporaryDirectory() as folder:
            db = Path(folder, "benchmark.duckdb")
            relctx.extract_pages(arguments.pages, db=db, urls=arguments.urls, jobs=1)

    sides = {"BeautifulSoup": parse, "relctx, whole": whole, "relctx, pages only": features_alone}
    for work in sides.values():  # Loads whatever is imported on first use.
        work()
    rounds = [[cpu_seconds(work) for work in sides.values()] for _ in range(arguments.rounds)]

    print(machine())
    print(f"{len(pages)} pages, {sum(map(len, pages)) / 1e6:.1f} million characters")
    for side, name in enumerate(sides):
        ratios = [times[0] / times[side] for times in rounds]
        print(
            f"{name:20}{median(times[side] for times in rounds):6.2f} s   "
            f"{median(ratios):4.1f}x ({min(ratios):.1f} to {max(ratios):.1f})"
        )
    theirs, ours = map(python_cpu_seconds, ("import bs4", "import relctx.extraction, scipy.sparse"))
    print(f"Start-up: BeautifulSoup {theirs:.1f} s, relctx {ours:.1f} s")
    return verdict(median(times[0] / times[1] for times in rounds) >= 2, "twice as fast")


if __name__ == "__main__":
    sys.exit(not main())
