"""Giving texts and queries their vectors, once `extract --with semantic` has asked for that.

The work is committed in batches, after the command's other changes. A vector is deleted with its
text, so an interruption can leave vectors missing, but none out of date.
"""

import logging
import os
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from relctx.parallel.progress import with_progress
from relctx_extractors.match.sentence_model import SentenceModel
from relctx_files.errors import InputError
from relctx_files.paths import PathLike, printable
from relctx_warehouse import vectors
from relctx_warehouse.connection import transaction
from relctx_warehouse.match_features import match_digests

log = logging.getLogger("relctx")

_PAGES_PER_COMMIT = 256


def local_model(folder: PathLike | None, is_wanted: bool) -> SentenceModel | None:
    """The model of `--sentence-model`, which is refused before any work if it cannot be run."""
    if folder is None:
        return None
    if not is_wanted:
        raise InputError("--sentence-model is for the cosine.\nAdd --with semantic.")
    return SentenceModel(os.path.abspath(folder))


def use_sentence_model(connection: DuckDBPyConnection, model: SentenceModel | None) -> None:
    """For `--with semantic`, use `model`, else the one chosen before, else the pinned one.

    If that cannot be had, warn and do without.
    """
    earlier = vectors.stored_model(connection)
    try:
        model = model or SentenceModel(earlier.folder if earlier else None)
    except InputError as error:
        _warn_of_no_cosine(error)
        return
    chosen = printable(model.name), model.folder and printable(model.folder), model.checksum
    with transaction(connection):
        vectors.save_model(connection, vectors.StoredModel(*chosen))
    add_vectors(connection, model)


def add_vectors(connection: DuckDBPyConnection, model: SentenceModel | None = None) -> None:
    """Compute the missing vectors, if a model was chosen. It is loaded unless it is given."""
    if (stored := vectors.stored_model(connection)) is None:
        if match_digests(connection):
            log.info("`relctx extract --with semantic` adds similarity in meaning to match.")
        return
    queries = vectors.queries_without_vectors(connection)
    page_ids = vectors.pages_without_vectors(connection)
    if queries.empty and not page_ids:
        return
    try:
        model = model or _same_model(stored)
    except InputError as error:
        _warn_of_no_cosine(error)
        return
    if len(queries):
        vectors.save_vectors(connection, queries, list(map(model.vector, queries["query"])))
    for _ in with_progress(_embed_pages(connection, model, page_ids), "Embedding", len(page_ids)):
        pass
    log.info(
        f"New vectors of {model.name}: {len(page_ids):,} of texts, {len(queries):,} of queries."
    )


def _embed_pages(
    connection: DuckDBPyConnection, model: SentenceModel, page_ids: list[int]
) -> Iterator[int]:
    """Store the vectors of pages, and yield their ids as they are done."""
    for start in range(0, len(page_ids), _PAGES_PER_COMMIT):
        pages = vectors.titled_texts(connection, page_ids[start : start + _PAGES_PER_COMMIT])
        vectors.save_vectors(connection, pages[["page_id"]], list(map(model.vector, pages["text"])))
        yield from pages["page_id"]


def _same_model(stored: vectors.StoredModel) -> SentenceModel:
    model = SentenceModel(stored.folder)
    if model.checksum != stored.checksum:
        raise InputError(
            f"The files of the sentence model {stored.name} have changed.\n"
            "Choose it again with `relctx extract --with semantic`, which replaces its vectors."
        )
    return model


def _warn_of_no_cosine(error: InputError) -> None:
    log.warning(
        f"query_cosine is not computed, but the other match features are. {error}\n"
        "Then run `relctx extract --with semantic` again."
    )
