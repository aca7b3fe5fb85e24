"""Storing and reading the studies' queries, and their features of the category `match`."""

from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_warehouse.bulk import delete, insert


class MatchSettings(NamedTuple):
    """How a study's features were computed."""

    language: str
    sentence_model: str | None


def listed_queries(connection: DuckDBPyConnection, study: str) -> pd.DataFrame:
    """Each `topic` and `query` that `--queries` gave."""
    sql = "SELECT topic, query FROM _queries WHERE study = ? ORDER BY ALL"
    return connection.execute(sql, [study]).df().astype(object)


def studies_with_queries(connection: DuckDBPyConnection) -> dict[str, str | None]:
    """The studies that have a column or a file of queries, each with its `--language`."""
    sql = """
        SELECT study, language FROM _studies LEFT JOIN _languages USING (study)
        WHERE query_column IS NOT NULL OR study IN (SELECT study FROM _queries) ORDER BY study
    """
    return dict(connection.execute(sql).fetchall())


def judged_searches(connection: DuckDBPyConnection, study: str) -> pd.DataFrame:
    """Each `topic`, `query` and `page_id` under which a study judged a page that has its text.

    The query is that of the study's own column, if any. Without topics, it is the topic too.
    """
    sql = """
        SELECT DISTINCT
            context_values[list_position(contexts, coalesce(topic_column, query_column))] AS topic,
            context_values[list_position(contexts, query_column)] AS query,
            page_id
        FROM _rows JOIN _studies USING (study) JOIN _matches USING (study, page)
        WHERE study = ? AND relevant IS NOT NULL AND page_id IN (SELECT page_id FROM _texts)
        ORDER BY ALL
    """
    return connection.execute(sql, [study]).df().astype({"topic": object, "query": object})


def match_digests(connection: DuckDBPyConnection) -> dict[str, str]:
    """For each study that has the features, the hash of what they were computed from."""
    return dict(connection.execute("SELECT study, digest FROM _match_inputs").fetchall())


def forget_match_features(connection: DuckDBPyConnection, study: str) -> None:
    delete(connection, ["_match_features", "_match_inputs"], "study", [study])


def save_match_features(
    connection: DuckDBPyConnection, study: str, features: pd.DataFrame, language: str, digest: str
) -> None:
    forget_match_features(connection, study)
    insert(connection, "_match_features", features.assign(study=study))
    insert(connection, "_match_inputs", [{"study": study, "language": language, "digest": digest}])


def load_match_features(connection: DuckDBPyConnection, study: str) -> pd.DataFrame:
    """A study's rows of the view `match_features`."""
    sql = "SELECT * EXCLUDE (study) FROM match_features WHERE study = ? ORDER BY ALL"
    return connection.execute(sql, [study]).df().astype({"topic": object, "query": object})


def match_settings(connection: DuckDBPyConnection, study: str) -> MatchSettings | None:
    """None if the study does not have the features."""
    sql = "SELECT language, sentence_model FROM match_settings WHERE study = ?"
    rows = connection.execute(sql, [study]).fetchall()
    return MatchSettings(*rows[0]) if rows else None
