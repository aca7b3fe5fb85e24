"""The sentence model that a warehouse uses, and its vectors of pages and queries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from relctx_warehouse.bulk import insert, insert_with_list


class StoredModel(NamedTuple):
    name: str
    folder: str | None
    checksum: str


def stored_model(connection: DuckDBPyConnection) -> StoredModel | None:
    rows = connection.execute("SELECT name, folder, checksum FROM _sentence_model").fetchall()
    return StoredModel(*rows[0]) if rows else None


def save_model(connection: DuckDBPyConnection, model: StoredModel) -> None:
    """Choose the model. Vectors of two models cannot be compared, so those of another one go."""
    earlier = stored_model(connection)
    if earlier and earlier.checksum != model.checksum:
        forget_model(connection)
    connection.execute("DELETE FROM _sentence_model")
    insert(connection, "_sentence_model", [model._asdict()])


def forget_model(connection: DuckDBPyConnection) -> None:
    for table in ("_sentence_model", "_page_vectors", "_query_vectors"):
        connection.execute(f"DELETE FROM {table}")


def pages_without_vectors(connection: DuckDBPyConnection) -> list[int]:
    sql = "SELECT page_id FROM _texts ANTI JOIN _page_vectors USING (page_id) ORDER BY page_id"
    return [page_id for (page_id,) in connection.execute(sql).fetchall()]


def titled_texts(connection: DuckDBPyConnection, page_ids: Sequence[int]) -> pd.DataFrame:
    """The `page_id` and `text` of some pages, each after its title unless it starts with that."""
    sql = """
        SELECT page_id, if(starts_with(text, title), text, concat_ws(' ', title, text)) AS text
        FROM _texts WHERE page_id BETWEEN ? AND ? AND page_id IN (SELECT unnest(?::BIGINT[]))
    """
    return connection.execute(sql, [min(page_ids), max(page_ids), list(page_ids)]).df()


def queries_without_vectors(connection: DuckDBPyConnection) -> pd.DataFrame:
    """Each such `study` and `query`."""
    return connection.execute("""
        (SELECT study, query FROM _queries UNION SELECT study, query FROM _match_features)
        EXCEPT SELECT study, query FROM _query_vectors
    """).df()


def save_vectors(
    connection: DuckDBPyConnection, keys: pd.DataFrame, vectors: Sequence[NDArray[np.float32]]
) -> None:
    """Store a vector for each row of `keys`, which has a `page_id`, or a `study` and a `query`."""
    table = "_page_vectors" if "page_id" in keys else "_query_vectors"
    numbers = pd.DataFrame(np.array(vectors), keys.index)
    insert_with_list(connection, table, keys, "vector", numbers, "FLOAT")


def cosines(connection: DuckDBPyConnection, study: str, pairs: pd.DataFrame) -> NDArray[np.float64]:
    """The cosine of each `query` and `page_id`, as `match_features` gives it, or else NaN."""
    connection.register("pairs", pairs[["query", "page_id"]].assign(place=np.arange(len(pairs))))
    sql = """
        SELECT place, round(list_inner_product(q.vector::DOUBLE[], p.vector::DOUBLE[]), 6) AS cosine
        FROM pairs JOIN _query_vectors AS q USING (query) JOIN _page_vectors AS p USING (page_id)
        WHERE study = ?
    """
    found = connection.execute(sql, [study]).df()
    connection.unregister("pairs")
    values = np.full(len(pairs), np.nan)
    values[found["place"]] = found["cosine"]
    return values
