"""`extract_pages`: saved pages to the warehouse."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import pandas as pd

from relctx.errors import InputError, require_at_least
from relctx.parallel import run_tasks
from relctx_extractors.extraction import Result, Unchanged, extract
from relctx_extractors.folders import PageFile, PathLike, Problem, find_pages
from relctx_studies.page_writer import PageWriter
from relctx_studies.url_list import read_url_list
from relctx_warehouse.connection import locate, writing

log = logging.getLogger("relctx")


_PAGES_PER_COMMIT = 1000
_PROBLEMS_SHOWN = 5


def extract_pages(
    paths: PathLike | Iterable[PathLike],
    *,
    db: PathLike | None = None,
    urls: PathLike | None = None,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Compute the features of the pages in some folders or files, and store them.

    `urls` is a table with the columns `file` and `url`. Returns a row for each file: its `source`,
    its `outcome` (extracted, unchanged or problem), and the `reason` for a problem.
    """
    require_at_least(1, jobs=jobs)
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    files, problems = _find(given)
    listed, notes = read_url_list(urls, files) if urls else ({}, [])
    for note in notes:
        log.warning(note)

    rows: list[tuple[str, str, str | None]] = []
    with writing(locate(db)) as connection:
        writer = PageWriter(connection)
        tasks = [writer.task(file, listed.get(file.source)) for file in files]
        results = run_tasks(extract, tasks, jobs=jobs, label="Extracting", worth_a_process=32)
        for batch in _batches(results, problems):
            writer.save(batch, listed)
            rows += map(_row, batch)
        if gone := writer.finish([os.path.realpath(path) for path in given]):
            log.warning(
                "Stored pages whose files are gone are kept: %d, such as %s.", len(gone), gone[0]
            )

    outcomes = pd.DataFrame(rows, columns=["source", "outcome", "reason"])
    _summarise(outcomes)
    return outcomes


def _find(paths: list[PathLike]) -> tuple[list[PageFile], list[Problem]]:
    found: dict[str, PageFile | Problem] = {}
    for path in paths:
        entries = list(find_pages(path))
        if not entries:
            raise InputError(
                f"{path}: there are no pages here.\nGive a folder of saved HTML files."
            )
        for entry in entries:
            found.setdefault(entry.source, entry)
    ordered = [found[source] for source in sorted(found)]
    files = [entry for entry in ordered if isinstance(entry, PageFile)]
    return files, [entry for entry in ordered if isinstance(entry, Problem)]


def _batches(results: Iterator[Result], problems: list[Problem]) -> Iterator[list[Result]]:
    if problems:
        yield list(problems)
    while batch := list(islice(results, _PAGES_PER_COMMIT)):
        yield batch


def _row(result: Result) -> tuple[str, str, str | None]:
    if isinstance(result, Problem):
        return result.source, "problem", result.reason
    return result.source, "unchanged" if isinstance(result, Unchanged) else "extracted", None


def _summarise(outcomes: pd.DataFrame) -> None:
    totals = Counter(outcomes["outcome"])
    log.info(
        "Pages: %d extracted, %d unchanged, %d not read.",
        *(totals[outcome] for outcome in ("extracted", "unchanged", "problem")),
    )
    for problem in outcomes[outcomes["outcome"] == "problem"][:_PROBLEMS_SHOWN].itertuples():
        log.warning("%s: %s.", problem.source, problem.reason)
    if totals["problem"] > _PROBLEMS_SHOWN:
        log.warning('For the rest, run: relctx sql "select * from extraction_problems"')
