"""What `score` scores: pages alone, or pages for a topic, which have the features of `match`."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.data.item_features import MATCH, ItemFeatures, mean_by
from relctx.contexts.data.votes import Votes
from relctx.contexts.protocol.results import COMBINED
from relctx.learning.arrays import Floats, Integers
from relctx_extractors.match_catalogue import COSINE
from relctx_files.errors import InputError
from relctx_studies.importing.queries import queries_of
from relctx_studies.matching.query_features import measure_pairs
from relctx_warehouse.match_features import listed_queries, load_match_features
from relctx_warehouse.vectors import cosines

log = logging.getLogger("relctx")


class Candidates(NamedTuple):
    """Things to score."""

    pages: Integers
    """The position of each one's page in the corpus."""
    match: Floats
    """A row for each, with the features of `match` that the models use."""


def uses_match(
    match: ItemFeatures, category: str, chosen: Sequence[str], *, is_reranking: bool
) -> bool:
    """Whether the models use `match`. A page alone has no query, but a line of a run has."""
    if not {MATCH, *match.names}.isdisjoint([category, *chosen]):
        return True
    if category != COMBINED or chosen:
        return False
    if match.names and not is_reranking:
        log.info("A page alone has no query, so match is left out. --rerank would use it.")
    return is_reranking


def every_candidate(votes: Votes) -> Candidates:
    """The judged items if the models use `match`, and otherwise all pages."""
    if (match := votes.item_features).names:
        return Candidates(match.pages, match.values)
    count = len(votes.corpus.pages)
    return Candidates(np.arange(count), np.empty((count, 0)))


def line_candidates(
    connection: DuckDBPyConnection, study: str, lines: pd.DataFrame, votes: Votes
) -> tuple[Candidates, Integers]:
    """The lines of a run that name a stored page, and each line's place among them, or -1.

    `lines` has each `topic`, and the position of its `page` in the corpus, or -1.
    """
    is_stored = (lines["page"] >= 0).to_numpy()
    places = np.where(is_stored, is_stored.cumsum() - 1, -1)
    if not is_stored.any():
        return every_candidate(votes), places
    pages = lines["page"].to_numpy(np.int64)[is_stored]
    stored = lines[is_stored].assign(page_id=votes.corpus.pages["page_id"].to_numpy()[pages])
    return Candidates(pages, _features(connection, study, stored, votes.item_features)), places


def _queries(connection: DuckDBPyConnection, study: str, topics: list[str]) -> pd.DataFrame:
    """Each `topic` with each `query`: those of `--queries`, else those of its judgements."""
    listed = queries_of(topics, listed_queries(connection, study))
    judged = load_match_features(connection, study)[["topic", "query"]].dropna().drop_duplicates()
    others = queries_of(sorted(set(topics).difference(listed["topic"])), judged)
    return pd.concat([listed, others], ignore_index=True)


def _features(
    connection: DuckDBPyConnection,
    study: str,
    lines: pd.DataFrame,
    features: ItemFeatures,
) -> Floats:
    """The `features` of each `topic` and `page_id` in `lines`: means over the topic's queries."""
    assert features.settings is not None
    queries = _queries(connection, study, lines["topic"].unique().tolist())
    if lacking := sorted(set(lines["topic"]).difference(queries["topic"])):
        raise InputError(
            f"Study {study} has no query for {len(lacking)} of the run's topics, such as "
            f"{lacking[0]}, so their match features are unknown.\nImport it with --queries that "
            "has them, or name other categories than match in --features."
        )
    pairs = lines.assign(line=np.arange(len(lines))).merge(queries, on="topic")
    pairs = measure_pairs(connection, pairs, features.settings.language)
    if COSINE in features.names:
        pairs[COSINE] = cosines(connection, study, pairs)
    values: Floats = mean_by(pairs[features.names], pairs["line"]).to_numpy(float)
    if without_text := np.isnan(values).all(axis=1).sum():
        log.warning(
            f"{without_text} of the run's lines have no match features, and are scored on the "
            "others. See `relctx extract --with text`."
        )
    return values
