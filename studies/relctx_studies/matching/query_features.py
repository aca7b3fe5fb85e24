"""Keeping the features of `match` current, after queries, texts or matches have changed."""

import hashlib
import logging
import re

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_warehouse import match_features as stored
from relctx_warehouse.texts import all_texts, sample_of_texts, texts_digest

log = logging.getLogger("relctx")

_METHOD = 1
"""Increase this when a feature's value can change, so that stored ones are computed again."""
_ID = re.compile(r"[!-~]*\d[!-~]*")


def update_match_features(connection: DuckDBPyConnection) -> None:
    """Compute the features of each study whose pairs of query and page have changed.

    BM25 depends on the whole collection, so a change of any text reaches every study.
    """
    studies = stored.studies_with_queries(connection)
    if not studies:
        return
    texts, digests = texts_digest(connection), stored.match_digests(connection)
    for study, language in studies.items():
        pairs = _judged_pairs(connection, study) if texts else pd.DataFrame()
        if pairs.empty:
            stored.forget_match_features(connection, study)
            continue
        inputs = repr([_METHOD, language, texts, pairs.to_numpy().tolist()])
        digest = hashlib.sha256(inputs.encode()).hexdigest()
        if digest != digests.get(study):
            _compute(connection, study, pairs, language, digest)


def measure_pairs(
    connection: DuckDBPyConnection, pairs: pd.DataFrame, language: str
) -> pd.DataFrame:
    """Add the features of words to some pairs of a `query` and a `page_id`."""
    from relctx_extractors.match.language import Language  # These load slow libraries.
    from relctx_extractors.match.words import measure_words

    return pairs.join(measure_words(pairs, all_texts(connection), Language(language)))


def _judged_pairs(connection: DuckDBPyConnection, study: str) -> pd.DataFrame:
    """Each judged `topic`, `query` and `page_id`. A row without a query gets its topic's."""
    searches = stored.judged_searches(connection, study)
    has_query = searches["query"].notna()
    if has_query.any() and all(map(_ID.fullmatch, searches["query"][has_query].unique())):
        has_query[:] = False  # The column holds ids such as 17 or Q3, and no text.
    listed = stored.listed_queries(connection, study)
    by_topic = searches[~has_query].drop(columns="query").merge(listed, on="topic")
    return pd.concat([searches[has_query], by_topic]).drop_duplicates(ignore_index=True)


def _compute(
    connection: DuckDBPyConnection,
    study: str,
    pairs: pd.DataFrame,
    language: str | None,
    digest: str,
) -> None:
    from relctx_extractors.match.language import likely_language

    chosen = language or likely_language(sample_of_texts(connection, study))
    features = measure_pairs(connection, pairs, chosen)
    stored.save_match_features(connection, study, features, chosen, digest)
    log.info(
        f"Study {study}: match features for {len(pairs):,} pairs of query and page. Language: "
        f"{chosen}{'' if language else ', unless you import it with --language'}."
    )
