"""Where the judged pages are saved, for a reader that needs more of them than their features."""

import pandas as pd
from duckdb import DuckDBPyConnection


def judged_page_files(connection: DuckDBPyConnection) -> pd.DataFrame:
    """Each judged web page's `source`, `file`, `sent_charset` and `content_hash`, by its id."""
    sql = """
        SELECT page_id, source, file, sent_charset, content_hash FROM _pages
        WHERE kind = 'html' AND page_id IN (SELECT page_id FROM _matches)
    """
    return connection.execute(sql).df().set_index("page_id")
