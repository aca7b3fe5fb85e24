"""Measure whole commands on synthetic inputs of two sizes, the second ten times the first.

Time is CPU time. A command's start-up is its time on a tiny input.
"""

import gzip
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from scripts.running import Verdicts, run, verdict
from scripts.timing import RELCTX, Usage, measure

Commands = dict[str, list[str]]

_WORDS = [f"word{n}" for n in range(5000)]
_TAGS = "b i p li td h2 hr br form input table ul div span script meta select em".split()  # noqa: SIM905


def url(page: int) -> str:
    return f"http://site{page // 50}.example/{page}"


def write_warcs(folder: Path, pages: int) -> None:
    """Write WARC files of 10,000 pages, each with about 200 words, 20 links and random tags."""
    rng = np.random.default_rng(1)
    folder.mkdir()
    for start in range(0, pages, 10_000):
        with open(folder / f"{start}.warc.gz", "wb") as file:
            for page in range(start, min(start + 10_000, pages)):
                parts = [
                    "<hr>" * rng.poisson(2 + 4 * (page % 2)),
                    *(_WORDS[n % 5000] for n in rng.zipf(1.3, rng.integers(50, 350))),
                    *(
                        f"<a href={url(n)}>more</a>"
                        for n in rng.integers(pages, size=rng.integers(40))
                    ),
                    *(f"<{tag}></{tag}>" for tag in rng.choice(_TAGS, rng.integers(60))),
                    *(f"<img src={n}.png width={n} height=90>" for n in rng.integers(400, size=3)),
                ]
                body = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + " ".join(parts)
                head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url(page)}\r\n"
                record = f"{head}Content-Length: {len(body)}\r\n\r\n{body}\r\n\r\n"
                file.write(gzip.compress(record.encode(), 1))


def pages(folder: Path, size: int) -> Commands:
    write_warcs(folder / "pages", size)
    return {"extract": [str(folder / "pages")]}


def judgements(folder: Path, size: int) -> Commands:
    """Write a study with 20 judgements a session and five sessions a participant.

    The study has a tenth as many pages as judgements.
    """
    rng, rows = np.random.default_rng(1), np.arange(size)
    table = {
        "participant": rows // 100,
        "session": rows // 20 % 5,
        "interface": rows // 20 % 3,
        "time": rows % 20 * 30 + rng.integers(30, size=size),
        "url": list(map(url, rng.integers(size // 10, size=size))),
        "relevant": rng.integers(2, size=size),
    }
    pd.DataFrame(table).to_csv(folder / "study.csv", index=False)
    groups = ["--by", "interface,search_stage"]
    return {"import": [str(folder / "study.csv")], "status": [], "groups": groups}


def documents(folder: Path, size: int) -> Commands:
    """Store a study of one group, in which one tag predicts relevance for three pages in four."""
    rng, db = np.random.default_rng(1), ["--db", str(folder / "db")]
    labels = np.arange(size) % 2 ^ (rng.random(size) < 0.25)
    table = pd.DataFrame({"url": list(map(url, range(size))), "relevant": labels})
    table.to_csv(folder / "study.csv", index=False)
    measure([*RELCTX, "extract", *pages(folder, size)["extract"], *db])
    measure([*RELCTX, "import", folder / "study.csv", *db])
    return {"contexts": []}


INPUTS = {pages: 10_000, judgements: 100_000, documents: 2_000}


def usages(prepare: Callable[[Path, int], Commands], size: int) -> dict[str, Usage]:
    with tempfile.TemporaryDirectory() as folder:
        commands = prepare(Path(folder), size)
        return {
            name: measure([*RELCTX, name, *arguments, "--db", f"{folder}/db"])
            for name, arguments in commands.items()
        }


def main(only: Literal["pages", "judgements", "documents"] | None = None) -> Verdicts:
    ratios, peaks = [], []
    for prepare, size in INPUTS.items():
        if only not in (None, prepare.__name__):
            continue
        _, tiny, small, large = (usages(prepare, n) for n in (60, 60, size, 10 * size))
        for name, start in tiny.items():
            ratios.append(large[name].cpu / small[name].cpu)
            peaks.append(large[name].peak_mb)
            print(
                f"{name}, {size:,} to {10 * size:,} {prepare.__name__}: {small[name].cpu:.1f} to "
                f"{large[name].cpu:.1f} s ({ratios[-1]:.1f}x), start-up {start.cpu:.1f} s, "
                f"{small[name].peak_mb:.0f} to {peaks[-1]:.0f} MB",
                flush=True,
            )
    yield verdict(max(ratios) <= 12, "at most 12 times the time")
    yield verdict(max(peaks) < 2000, "under 2 GB")


if __name__ == "__main__":
    run(main)
