"""Compare the CPU time of extraction with that of BeautifulSoup's parse of the same pages.

relctx is timed on all of `extract_pages` with one worker, including the worker's time: finding and
reading the files, the features, PageRank, and writing a new warehouse. BeautifulSoup is given
decoded text from memory. So is lxml's tokeniser, which builds nothing and so gives a lower bound.
"""

import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import median

from bs4 import BeautifulSoup
from lxml import etree

import relctx
from relctx.parallel.local import LocalPool
from relctx.parallel.pool import stream
from relctx_extractors.extraction import Task, extract
from relctx_extractors.sources.inventory import Inventory
from relctx_extractors.sources.saved import SavedPage
from relctx_files.decoding import decode
from scripts.running import Verdicts, run, verdict
from scripts.timing import cpu_seconds, python_cpu_seconds


def clear_style_caches(_: object = None) -> None:
    """Clear the caches, so that no round reuses stylesheets that an earlier round parsed."""
    modules = [module for name, module in sys.modules.items() if "relctx_extractors.style." in name]
    for module in modules:
        for function in vars(module).values():
            if hasattr(function, "cache_clear"):
                function.cache_clear()


def features_alone(files: list[SavedPage]) -> None:
    clear_style_caches()
    for file in files:
        extract(Task(file))


class NoEvents:
    """A parser target that asks for no events."""

    def close(self) -> None:
        """Do nothing. lxml requires every target to have this method."""


def main(pages: Path, urls: Path | None = None, rounds: int = 9) -> Verdicts:
    """PAGES is a folder of saved pages. --urls is a table with the columns file and url."""
    files = list(Inventory([pages]).pages())
    texts = [decode(Path(file.location.file).read_bytes()).text for file in files]
    warnings.simplefilter("ignore")

    def parse() -> None:
        for text in texts:
            BeautifulSoup(text, "lxml")

    def tokenise() -> None:
        for text in texts:
            etree.fromstring(text.encode(), etree.HTMLParser(target=NoEvents(), encoding="utf-8"))

    def in_worker(work: Callable[[list[SavedPage]], None]) -> None:
        list(stream(LocalPool(1), work, [[files]], print))

    def whole(path: Path, urls: Path | None = None) -> None:
        in_worker(clear_style_caches)
        with tempfile.TemporaryDirectory() as folder:
            relctx.extract_pages(path, db=Path(folder, "benchmark.duckdb"), urls=urls, jobs=1)

    smallest = min((Path(file.location.file) for file in files), key=os.path.getsize)
    sides = {
        "BeautifulSoup": parse,
        "relctx, whole": lambda: whole(pages, urls),
        "relctx, pages only": lambda: in_worker(features_alone),
        "relctx, one page": lambda: whole(smallest),
        "lxml's tokeniser": tokenise,
    }
    for work in sides.values():  # Loads whatever is imported on first use.
        work()
    timings = [[cpu_seconds(work) for work in sides.values()] for _ in range(rounds)]

    print(f"{len(texts)} pages, {sum(map(len, texts)) / 1e6:.1f} million characters")
    for side, name in enumerate(sides):
        ratios = [times[0] / times[side] for times in timings]
        print(
            f"{name:20}{median(times[side] for times in timings):6.3f} s   "
            f"{median(ratios):4.1f}x ({min(ratios):.1f} to {max(ratios):.1f})"
        )
    theirs, ours = map(
        python_cpu_seconds, ("import bs4", "import relctx.ingest.pages, scipy.sparse")
    )
    print(f"Start-up: BeautifulSoup {theirs:.1f} s, relctx {ours:.1f} s")
    yield verdict(median(times[0] / times[1] for times in timings) >= 4, "4 times as fast")


if __name__ == "__main__":
    run(main)
