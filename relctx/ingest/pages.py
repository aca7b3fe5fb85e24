"""`extract_pages`: saved pages to the warehouse."""

import logging
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain, tee

import pandas as pd

from relctx.arguments import Paths, Texts, as_paths, plain_arguments, require_one_of
from relctx.ingest.extraction_options import (
    Measuring,
    find_renderer,
    included_kinds,
    judged_documents,
    optional_categories,
    wants_sentence_model,
)
from relctx.ingest.moved_pages import follow_moved_pages
from relctx.ingest.page_scores import read_page_scores
from relctx.ingest.page_writer import PageWriter, Unseen
from relctx.ingest.sentence_vectors import add_vectors, local_model, use_sentence_model
from relctx.ingest.url_list import UrlList
from relctx.parallel import Workers
from relctx.parallel.pool import Pool, stream
from relctx.parallel.progress import with_progress
from relctx_extractors.extraction import Task, extract
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.records import PageRecord, Result
from relctx_extractors.remote import check_worker_assets, with_content
from relctx_extractors.sources.inventory import CAPTURES, Inventory
from relctx_extractors.sources.saved import Origin, Problem, Skipped
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_warehouse.connection import locate, writing
from relctx_warehouse.graph import unscored_pages
from relctx_warehouse.optional import screenshot_ids, shown_pages
from relctx_warehouse.scratch import scratch_folder

log = logging.getLogger("relctx")

_PAGES_PER_BATCH = 16
_BYTES_PER_BATCH = 2**21
_PAGES_PER_COMMIT = 1000
_SECONDS_PER_COMMIT = 5
_PROBLEMS_SHOWN = 5
_SKIPPED_SHOWN = 20

_Row = tuple[str, str, str | None]
"""A page's source, its outcome, and the reason for anything that was not measured."""


@plain_arguments
def extract_pages(
    paths: Paths = (),
    *,
    db: PathLike | None = None,
    urls: PathLike | None = None,
    page_scores: PathLike | None = None,
    include: Texts = (),
    with_categories: Texts = (),
    screenshots: PathLike | None = None,
    judged_only: bool = False,
    capture: str | None = None,
    render: bool = False,
    chromium: str | None = None,
    render_timeout: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    sentence_model: PathLike | None = None,
) -> pd.DataFrame:
    """Compute the features of saved pages, and store them in the warehouse.

    Pages that have not changed since an earlier call are skipped, so an interrupted extraction
    resumes when it is called again. The network is never used to fetch a page or its images.

    Parameters
    ----------
    paths : path-like or iterable of path-like
        Folders, saved pages, archives (zip, tar, WARC, ARC, WACZ, HAR), or JSON Lines or Parquet
        tables of pages. With `screenshots`, there may be none.
    db : path-like, optional
        The warehouse, which is created if needed. The default is ``$RELCTX_DB``, or else
        ``relctx.duckdb``.
    urls : path-like, optional
        A table with the columns ``file`` and ``url``, which gives the pages' URLs.
    page_scores : path-like, optional
        A table of scores by URL or host, which replace PageRank.
    include : str or iterable of str, default ()
        Other kinds of document to read: "text" for text files, Markdown, tables of texts and TREC
        collections, and "pdf".
    with_categories : str or iterable of str, default ()
        Optional categories of features: "reading", and "appearance", which needs `render` or
        `screenshots`. "text" stores each document's title and main text, which the category
        "match" needs. "semantic" also stores a sentence model's vector of each.
    screenshots : path-like, optional
        A folder of images, each named after its page, from which "appearance" is measured. An
        image without a page is a document of its own.
    judged_only : bool, default False
        Whether to read only the documents that the imported studies name, as of a large collection.
    capture : {"first", "last"}, optional
        Which to keep, if an archive holds a page several times with other content. By default all
        are kept, and an id that does not say which it means is matched only if they are alike.
    render : bool, default False
        Whether to measure sizes and colours in headless Chromium instead of estimating them.
    chromium : str, optional
        The browser for `render`. The default is ``$RELCTX_CHROMIUM``, or else the first on
        ``PATH``, or else Playwright's own.
    render_timeout : float, optional
        The seconds allowed for rendering one page, 30 by default. A page that takes longer keeps
        its estimate.
    jobs : int, optional
        The number of processes. The default is all available cores, or fewer for a short job.
    scheduler : str, optional
        The address of a Dask scheduler, to use instead of `jobs`.
    sentence_model : path-like, optional
        For "semantic", a folder with a model in the ONNX format. The default is the one that the
        warehouse already uses, or else a small model that is downloaded once.

    Returns
    -------
    pandas.DataFrame
        One row for each page: its ``source``, its ``outcome`` ("extracted", "unchanged" or
        "problem"), and the ``reason`` for a problem or for anything that was not measured.

    Raises
    ------
    InputError
        If a path holds no pages, or a table or an option is invalid. A single page that cannot be
        read is not an error; its outcome is "problem".

    Examples
    --------
    >>> from pathlib import Path
    >>> import relctx
    >>> _ = Path("goats.html").write_text("<p>Goats eat <b>hay</b>.</p>")
    >>> relctx.extract_pages("goats.html", db="goats.duckdb")["outcome"].tolist()
    ['extracted']
    >>> relctx.extract_pages("goats.html", db="goats.duckdb")["outcome"].tolist()
    ['unchanged']
    """
    workers = Workers(jobs, scheduler)
    given = as_paths("paths", paths)
    if not given and screenshots is None:
        raise InputError("There is nothing to extract.\nGive a folder of pages, or --screenshots.")
    kinds = included_kinds(include) if given else frozenset()
    categories = optional_categories(
        with_categories, render=render, screenshots=screenshots is not None
    )
    if capture is not None:
        require_one_of("capture", capture, CAPTURES)
    path = locate(db)
    judged = judged_documents(path) if judged_only else None
    inventory = Inventory(given, kinds, screenshots)
    if screenshots is not None:
        given, kinds = [*given, screenshots], kinds | {DocumentKind.SCREENSHOT}
    url_list = UrlList(urls) if urls else None
    scores = read_page_scores(page_scores) if page_scores else None
    measuring = Measuring(find_renderer(render, chromium, render_timeout, workers), categories)
    is_semantic = wants_sentence_model(with_categories)
    model = local_model(sentence_model, is_semantic)

    with writing(path) as connection, scratch_folder(path) as scratch:
        containers = inventory.containers
        archives = with_progress(containers, "Reading archives", len(containers))
        inventory.survey(archives, scratch, judged, capture)
        locations = inventory.locations
        if judged and not locations and not inventory.problems:
            raise InputError(
                f'{given[0]}: no document here is judged. The judgements name "{judged.example}", '
                "for example.\nGive the collection that was judged, or leave out --judged-only."
            )
        listed = url_list.assign(locations) if url_list else {}

        roots = [os.path.realpath(each) for each in given]
        needed = [*roots, str(scratch)] if containers else roots
        rows: list[_Row] = []
        with workers.pool(len(locations), 2 if render else 2 * _PAGES_PER_BATCH, needed) as pool:
            dispatch = partial(_on_cluster if scheduler else _on_pool, pool)
            follow_moved_pages(connection, path, locations, partial(_hashes, inventory, dispatch))
            writer = PageWriter(connection, listed, containers, kinds)
            problems = list(filter(writer.is_news, inventory.problems))
            tasks = (writer.task(page, measuring) for page in inventory.pages())
            results = with_progress(dispatch(tasks), "Extracting", len(locations))
            for batch in _commits(results, problems):
                writer.save(batch)
                rows += map(_row, batch)
        unseen = writer.finish(roots, inventory.redirects, scores, inventory.seeks)
        if is_semantic:
            use_sentence_model(connection, model)
        else:
            add_vectors(connection)
        unscored = unscored_pages(connection)
        images, shown = len(screenshot_ids(connection)), len(shown_pages(connection))

    _summarise(rows)
    if screenshots is not None:
        log.info("Screenshots: %d of a page, %d documents of their own.", shown, images - shown)
    _list_skipped(
        inventory.skipped, logging.WARNING if DocumentKind.TEXT in kinds else logging.INFO
    )
    _warn_of_unseen(unseen)
    if again := [location.name for location in locations if location.origin is Origin.RECAPTURE]:
        log.warning(
            f"Pages saved again in one archive with other content: {len(again)}, such as "
            f'"{again[0]}". An id without that ending is matched only if the captures are alike. '
            "--capture first or --capture last keeps one of each."
        )
    for feature, number in unscored.items():
        log.warning("Pages whose %s is NULL, as --page-scores gives none: %d.", feature, number)
    return pd.DataFrame(rows, columns=["source", "outcome", "reason"])


def _on_pool(pool: Pool, tasks: Iterable[Task]) -> Iterator[Result]:
    return stream(pool, extract, _batches(tasks), _crashed)


def _on_cluster(pool: Pool, tasks: Iterable[Task]) -> Iterator[Result]:
    """Extract on a cluster: send each page's bytes, and check the assets that the worker saw."""
    sent, awaited = tee(map(with_content, tasks))
    for result in _on_pool(pool, sent):
        yield check_worker_assets(next(awaited), result)


def _hashes(
    inventory: Inventory,
    dispatch: Callable[[Iterable[Task]], Iterator[Result]],
    sources: Collection[str],
) -> dict[str, str]:
    """The content hash of each of these pages that can be read, by its source."""
    tasks = (Task(page) for page in inventory.pages() if page.location.source in sources)
    records = (result for result in dispatch(tasks) if isinstance(result, PageRecord))
    return {record.location.source: record.fingerprint.content_hash for record in records}


def _batches(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    """Group tasks into batches that are large enough to be worth sending to a worker."""
    batch, size = [], 0
    for task in tasks:
        batch.append(task)
        size += len(task.page.content or b"")
        if task.renderer or len(batch) == _PAGES_PER_BATCH or size >= _BYTES_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _commits(results: Iterator[Result], problems: list[Problem]) -> Iterator[list[Result]]:
    """Group results into batches to commit. An interruption loses at most one batch."""
    batch: list[Result] = []
    due = time.monotonic() + _SECONDS_PER_COMMIT
    for result in chain(problems, results):
        batch.append(result)
        if len(batch) == _PAGES_PER_COMMIT or time.monotonic() > due:
            yield batch
            batch, due = [], time.monotonic() + _SECONDS_PER_COMMIT
    if batch:
        yield batch


def _crashed(task: Task) -> Result:
    return Problem(task.page.location, "it crashed its worker process, or used up the memory")


def _row(result: Result) -> _Row:
    source = result.location.source
    if isinstance(result, Problem):
        return source, "problem", result.reason
    shortfalls = result.optional.shortfalls
    if isinstance(result, PageRecord):
        shortfalls = result.shortfalls + shortfalls
    elif not (result.optional.features or result.optional.text):
        return source, "unchanged", None
    return source, "extracted", "; ".join(shortfalls) or None


def _list_skipped(skipped: Iterable[Skipped], level: int) -> None:
    by_reason = defaultdict(list)
    for location, reason in skipped:
        by_reason[reason].append(location.name)
    for reason, names in by_reason.items():
        more = f" and {len(names) - _SKIPPED_SHOWN:,} more" if names[_SKIPPED_SHOWN:] else ""
        log.log(level, "Passed over %s%s: %s.", ", ".join(names[:_SKIPPED_SHOWN]), more, reason)


def _warn_of_unseen(unseen: Unseen) -> None:
    if gone := unseen.gone:
        log.warning(
            f"Stored pages whose files are gone are kept: {len(gone)}, such as {gone[0]}. "
            "`relctx remove --missing-pages` removes them."
        )
    if others := unseen.passed_over:
        log.warning(
            f"Stored pages whose files were passed over this time are kept: {len(others)}, such as "
            f"{others[0]}. `relctx remove --pages PATH` removes one."
        )


def _summarise(rows: list[_Row]) -> None:
    totals = Counter(outcome for _, outcome, _ in rows)
    extracted, unchanged, failed = totals["extracted"], totals["unchanged"], totals["problem"]
    log.info("Pages: %d extracted, %d unchanged, %d not read.", extracted, unchanged, failed)
    with_reason = [(source, reason) for source, _, reason in rows if reason is not None]
    for source, reason in with_reason[:_PROBLEMS_SHOWN]:
        log.warning("%s: %s.", source, reason)
    if len(with_reason) > _PROBLEMS_SHOWN:
        log.warning('For the rest, run: relctx sql "select * from extraction_problems"')
