"""Making a warehouse hold the pages and judgements of a study file, and no others."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from duckdb import DuckDBPyConnection

from relctx.ingest.extraction_options import wants_sentence_model
from relctx.ingest.judgements import store_study
from relctx.ingest.pages import extract_pages
from relctx.ingest.removal import remove_data
from relctx.parallel import Workers
from relctx.parallel.code import CODE
from relctx.study.files import digest_of
from relctx.study.inputs import PageInput
from relctx.study.plan import Plan
from relctx.study.study_file import StudyFile
from relctx_extractors.sources.saved import PageLocation
from relctx_files.errors import InputError
from relctx_files.paths import PathLike, is_gone, printable
from relctx_studies.matching.relink import relink
from relctx_warehouse import pages as stored_pages
from relctx_warehouse import study_steps, vectors
from relctx_warehouse.connection import NoWarehouse, locate, reading, transaction, writing
from relctx_warehouse.erasure import note_removal
from relctx_warehouse.graph import save_page_scores
from relctx_warehouse.judgements import study_names

log = logging.getLogger("relctx")

_FOLDER, _PAGE_OPTIONS, _PAGES = "folder", "page options", "pages"


def choose_warehouse(file: StudyFile, db: PathLike | None) -> Path:
    """The warehouse of the single commands, unless it holds data that is not the file's.

    Other pages would change PageRank and the matching, and they are not ours to remove.
    """
    path = locate(db or os.environ.get("RELCTX_DB") or file.folder / "relctx.duckdb")
    if not _holds_other_data(path, file):
        return path
    separate = locate(file.path.with_name(f"{file.path.name}.duckdb"))
    cause = "was changed by hand, or for another study file"
    if _holds_other_data(separate, file):
        raise InputError(f"{separate}: its data {cause}.\nDelete it, or give --db another.")
    log.info("The data in %s %s. So this study is kept in %s.", path, cause, separate)
    return separate


def store_data(plan: Plan, db: Path, workers: Workers) -> None:
    """Import and extract what has changed.

    A step leaves the record before it starts, and returns only after it is done. So the next run
    completes whatever a kill has interrupted.
    """
    pages = plan.pages
    studies = {f"judgements {read.study.name}": read for read in plan.judgements}
    wanted = {step: digest_of(CODE, read.digest) for step, read in studies.items()}
    is_judged_only = bool(pages and pages.arguments["judged_only"])
    wanted[_PAGES] = digest_of(CODE, pages and pages.digest, is_judged_only and wanted)
    wanted[_PAGE_OPTIONS] = pages.options_digest if pages else ""
    wanted[_FOLDER] = _folder(plan.file, db)
    recorded = _recorded(db, pages)
    if recorded == wanted:
        return

    # Without the first entry, a record could be complete while a dropped study is still stored.
    done = {"unfinished": ""} | dict(recorded.items() & wanted.items())

    @contextmanager
    def recording(*steps: str) -> Iterator[DuckDBPyConnection]:
        with writing(db) as connection, transaction(connection):
            yield connection
            done.update({step: wanted[step] for step in steps})
            study_steps.save_data_steps(connection, done)

    def store_studies() -> None:
        for step, read in studies.items():
            if step not in done:
                store_study(read.study, read.notes, db, advises_pages=False)

    with study_steps.following_file():
        with recording(_FOLDER, _PAGE_OPTIONS) as connection:
            if _PAGE_OPTIONS not in done:
                _forget_pages(connection, lambda _: True)
                vectors.forget_model(connection)
            if pages and _PAGES not in done:
                _forget_pages(connection, lambda page: is_gone(page.file))
                stored_pages.forget_findings(connection)
                save_page_scores(connection, {})
            dropped = [name for name in study_names(connection) if name not in plan.names.studies()]
        if dropped:
            remove_data(db=db, study=dropped)
        if is_judged_only:
            store_studies()
        if pages and _PAGES not in done:
            with plan.file.blaming(("pages",)):
                outcomes = extract_pages(**pages.arguments, **asdict(workers), db=db)
            sources = set(outcomes["source"])
            with recording(_PAGES) as connection:  # An extraction by itself keeps other pages.
                _forget_pages(connection, lambda page: page.source not in sources)
        if not is_judged_only:
            store_studies()
        with writing(db) as connection, transaction(connection):
            study_steps.save_data_steps(connection, wanted)


def _holds_other_data(db: Path, file: StudyFile) -> bool:
    try:
        with reading(db) as connection:
            is_of_the_file = study_steps.data_steps(connection).get(_FOLDER) == _folder(file, db)
            return study_steps.has_data(connection) and not is_of_the_file
    except NoWarehouse:
        return False


def _folder(file: StudyFile, db: Path) -> str:
    """The file's folder. One that holds the warehouse stays the same wherever it is moved."""
    folder = file.folder.resolve()
    return "." if db.parent.resolve() == folder else printable(folder)


def _recorded(db: Path, pages: PageInput | None) -> dict[str, str]:
    """The steps that are done. An extraction that could not have its sentence model is not."""
    try:
        with reading(db) as connection:
            steps = study_steps.data_steps(connection)
            if pages and wants_sentence_model(pages.arguments["with_categories"]):
                queries = vectors.queries_without_vectors(connection)
                if len(queries) or vectors.pages_without_vectors(connection):
                    steps.pop(_PAGES, None)
            return steps
    except NoWarehouse:
        return {}


def _forget_pages(
    connection: DuckDBPyConnection, is_outdated: Callable[[PageLocation], bool]
) -> None:
    locations = stored_pages.page_locations(connection)
    if outdated := [page_id for page_id, page in locations.items() if is_outdated(page)]:
        stored_pages.forget_pages(connection, outdated)
        if len(outdated) == len(locations):
            stored_pages.forget_findings(connection)
        note_removal(connection)
        relink(connection)
        log.info("Stored pages that are outdated, and were removed: %d.", len(outdated))
