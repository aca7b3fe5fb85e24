"""Check that time and memory grow linearly, on synthetic inputs of awkward shapes.

Each shape is read at one size and at four times that size, in a fresh process. Linear growth gives
a ratio near 4, and quadratic growth 16.
"""

import logging
import multiprocessing
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

from typer import Argument

import relctx
from relctx_extractors.extraction import Task, extract
from relctx_extractors.records import PageRecord
from relctx_extractors.sources.inventory import Inventory
from scripts.running import Verdicts, run, verdict
from scripts.timing import cpu_seconds, megabytes

PAGE_BYTES = 2_000_000
ROWS = 5_000
STEP = 4
WORST_RATIO = 8
LEAST_SECONDS, LEAST_MEGABYTES = 0.05, 20
"""A measurement below these values is mostly noise."""

# A page is its start, and then a piece repeated with a running number for each {}.
PAGES = {
    "words": ("", "wörd{} "),
    "one word": ("", "x"),
    "unclosed tags": ("", "<font>w "),
    "nested tables": ("", "<table><tr><td><a href={}>x"),
    "links": ("", "<a href=/p{}>x</a>"),
    "images": ("", "<img src={}.png style='width:{}px'>"),
    "attributes": ("<body ", "a{}=1 "),
    "repeated bodies": ("", "<body a{}=1>"),
    "templates": ("<pre>", "<template>\n<a href=x>"),
    "style rules": ("<style>", "body.c{} {{ color: red; background: url({}.png) }}"),
    "nested rules": ("<style>", "p {{ color: red; "),
    "open comments": ("", "<!-- /* ' url( "),
}


def warc(size: int) -> str:
    bodies = (f"HTTP/1.1 200 OK\r\n\r\n<a href=/{n // 2}>page {n}</a>" for n in range(size))
    return "".join(
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://h{n % 9}.example/{n}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}\r\n\r\n"
        for n, body in enumerate(bodies)
    )


def table(size: int) -> str:
    rows = (f"u{n % 97},{n % 13},{n},http://h.example/{n // 2},{n % 2}\n" for n in range(4 * size))
    return "user,topic,time,url,grade\n" + "".join(rows)


def prepare(shape: str, scale: int, folder: Path) -> Callable[[], object]:
    """Write an input of this shape and scale, and return the function that reads it."""
    path, db = folder / ("page.html" if shape in PAGES else "input"), folder / "growth.duckdb"
    if shape == "pages in a WARC":
        path.write_text(warc(scale * ROWS), newline="")
        return lambda: relctx.extract_pages(path, db=db, jobs=1)
    if shape == "judgements":
        path.write_text(table(scale * ROWS))
        return lambda: (relctx.import_judgements(path, db=db), relctx.study_status(db=db))
    start, piece = PAGES[shape]
    with path.open("w", encoding="utf-8") as file:
        file.write(start)
        pieces = scale * PAGE_BYTES // len(piece.format(10**5, 10**5))
        file.writelines(piece.format(10**5 + n, 10**5 + n) for n in range(pieces))
    [page] = Inventory([path]).pages()

    def extract_page() -> None:
        result = extract(Task(page))
        if not isinstance(result, PageRecord):
            sys.exit(str(result))

    return extract_page


def measure(shape: str, scale: int) -> tuple[float, float]:
    """Return the CPU seconds, and the megabytes by which the process's peak memory grew."""

    def peak() -> float:
        return megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)

    logging.disable()
    _ = relctx.extract_pages, relctx.import_judgements  # Import them before the timing starts.
    with tempfile.TemporaryDirectory() as folder:
        work = prepare(shape, scale, Path(folder))
        before = peak()
        return cpu_seconds(work), peak() - before


def main(shapes: Annotated[list[str] | None, Argument()] = None) -> Verdicts:
    """SHAPES are the shapes to measure; by default, all."""
    ratios = []
    fresh = multiprocessing.get_context("spawn")
    for shape in shapes or [*PAGES, "pages in a WARC", "judgements"]:
        with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
            (seconds, mb), (more_seconds, more_mb) = pool.map(measure, [shape] * 2, [1, STEP])
        ratios += [more_seconds / max(seconds, LEAST_SECONDS), more_mb / max(mb, LEAST_MEGABYTES)]
        print(
            f"{shape:18}{seconds:6.2f} to {more_seconds:6.2f} s ({ratios[-2]:4.1f}x)"
            f"{mb:7.0f} to {more_mb:4.0f} MB ({ratios[-1]:4.1f}x)",
            flush=True,
        )
    yield verdict(max(ratios) <= WORST_RATIO, f"at most {WORST_RATIO} times the cost")


if __name__ == "__main__":
    run(main)
