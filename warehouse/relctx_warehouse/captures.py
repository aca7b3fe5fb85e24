"""The pages that one archive holds several times, with other content."""

from duckdb import DuckDBPyConnection

_ALIKE_WITHIN = 0.05
"""A new date or advertisement changes a page's counts by less than this share of them."""


def unlike_captures(connection: DuckDBPyConnection) -> dict[int, list[str]]:
    """For each first capture, the names of the later ones that are plainly other pages.

    One of them may be a cookie wall or a notice of failure, and nothing tells which.
    """
    differences = " OR ".join(
        f"abs(a.{count} - b.{count}) > {_ALIKE_WITHIN} * greatest(a.{count}, b.{count})"
        for count in ("text_words", "text_distinct_words", "page_length")
    )
    sql = rf"""
        SELECT a.page_id, list(b.name ORDER BY b.name)
        FROM _pages AS a
        JOIN _pages AS b ON a.source = regexp_replace(b.source, ' \(capture \d+\)$', '')
        WHERE b.origin = 'recapture' AND b.page_id NOT IN (FROM _dropped_pages) AND ({differences})
        GROUP BY a.page_id
    """
    return dict(connection.execute(sql).fetchall())
