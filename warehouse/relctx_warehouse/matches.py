"""The stored matches as a whole."""

from duckdb import DuckDBPyConnection


def matched_judgements(connection: DuckDBPyConnection) -> list[tuple[str, str, int, int]]:
    """Each study's matched ids, with the id of their page and the number of their judgements."""
    return connection.execute("""
        SELECT study, page, page_id, count(*) FROM _rows JOIN _matches USING (study, page)
        WHERE page_id IS NOT NULL AND relevant IS NOT NULL
        GROUP BY ALL ORDER BY ALL
    """).fetchall()


def has_pages_or_matches(connection: DuckDBPyConnection) -> bool:
    """Whether an id could name anything: a page, a file that failed, or a page that is gone."""
    sql = """
        SELECT 1 FROM _pages UNION ALL SELECT 1 FROM _problems
        UNION ALL SELECT 1 FROM _matches WHERE page_id IS NOT NULL
        LIMIT 1
    """
    return bool(connection.execute(sql).fetchall())


def match_nothing(connection: DuckDBPyConnection, reason: str) -> None:
    """Replace all stored matches by one for each id that gives this reason, and no page."""
    connection.execute("DELETE FROM _matches")
    sql = """
        INSERT INTO _matches BY NAME
        SELECT study, page, ? AS reason
        FROM (SELECT study, page FROM _rows UNION SELECT study, page FROM _described_pages)
    """
    connection.execute(sql, [reason])
