"""Storing and reading the titles and main texts of pages."""

from collections.abc import Iterator, Mapping

from duckdb import DuckDBPyConnection

from relctx_extractors.records import StoredText
from relctx_warehouse.bulk import insert

TEXT_TABLES = ("_texts", "_page_vectors")
"""The tables whose rows go when a page's text does."""

_TEXTS_AT_ONCE = 500


def save_texts(connection: DuckDBPyConnection, texts: Mapping[int, StoredText]) -> None:
    """Add the texts of pages that have none."""
    rows = [{"page_id": page_id, **text._asdict()} for page_id, text in texts.items()]
    insert(connection, "_texts", rows)


def all_texts(connection: DuckDBPyConnection) -> Iterator[tuple[int, str | None, str]]:
    """Yield each id, title and text. The connection can run nothing else until the last one."""
    connection.execute("SELECT page_id, title, text FROM _texts")
    while rows := connection.fetchmany(_TEXTS_AT_ONCE):
        yield from rows


def texts_digest(connection: DuckDBPyConnection) -> str | None:
    """A hash of all the texts, or None if there are none."""
    sql = "SELECT sum(hash(page_id, title, text)) FROM _texts"
    [(digest,)] = connection.execute(sql).fetchall()
    return None if digest is None else str(digest)


def sample_of_texts(connection: DuckDBPyConnection, study: str) -> list[str]:
    """The starts of some texts that a study judged, chosen by their content alone."""
    sql = """
        SELECT left(text, 2000) AS start FROM _texts
        WHERE page_id IN (SELECT page_id FROM _matches WHERE study = ?)
        ORDER BY md5(start) LIMIT 200
    """
    return [start for (start,) in connection.execute(sql, [study]).fetchall()]


def judged_openings(connection: DuckDBPyConnection) -> dict[int, str]:
    """The title of each judged page that has its text stored, or else the start of that text."""
    sql = """
        SELECT page_id, replace(left(coalesce(title, text), 200), chr(10), ' ') FROM _texts
        WHERE page_id IN (SELECT page_id FROM _matches) AND coalesce(title, text) <> ''
    """
    return dict(connection.execute(sql).fetchall())
