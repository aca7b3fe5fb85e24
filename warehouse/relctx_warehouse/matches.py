"""Comparing the stored matches with new ones."""

from duckdb import DuckDBPyConnection


def matched_judgements(connection: DuckDBPyConnection) -> list[tuple[str, str, int, int]]:
    """Each study's matched ids, with the id of their page and the number of their judgements."""
    return connection.execute("""
        SELECT study, page, page_id, count(*) FROM _rows JOIN _matches USING (study, page)
        WHERE page_id IS NOT NULL AND relevant IS NOT NULL
        GROUP BY ALL ORDER BY ALL
    """).fetchall()
