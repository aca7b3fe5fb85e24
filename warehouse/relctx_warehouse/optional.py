"""Storing and reading the optional categories of features, and the screenshots of pages."""

from collections import defaultdict
from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from relctx_extractors.catalogue import Category
from relctx_extractors.optional_catalogue import OPTIONAL
from relctx_extractors.records import STORED_TEXT, OptionalRecord
from relctx_warehouse.bulk import insert
from relctx_warehouse.texts import save_texts

OPTIONAL_TABLES = {category: f"_{category}" for category in OPTIONAL}


def save_optional(connection: DuckDBPyConnection, records: Mapping[int, OptionalRecord]) -> None:
    """Add categories that these stored pages lack, and what could not be measured for them."""
    for category, table in OPTIONAL_TABLES.items():
        rows: list[dict[str, object]] = []
        for page_id, record in records.items():
            if category in record.features:
                rows.append({"page_id": page_id, **record.features[category]})
                if category is Category.APPEARANCE:
                    rows[-1]["thumbnail"] = record.thumbnail
        insert(connection, table, rows)
    save_texts(connection, {key: record.text for key, record in records.items() if record.text})
    sql = "UPDATE _pages SET shortfalls = list_concat(shortfalls, ?::VARCHAR[]) WHERE page_id = ?"
    for page_id, record in records.items():
        if record.shortfalls:
            connection.execute(sql, [record.shortfalls, page_id])


def stored_categories(connection: DuckDBPyConnection) -> dict[int, frozenset[Category]]:
    """The optional categories that were measured on each page itself, if it has any."""
    found: dict[int, frozenset[Category]] = defaultdict(frozenset)
    for category, table in {**OPTIONAL_TABLES, STORED_TEXT: "_texts"}.items():
        for (page_id,) in connection.execute(f"SELECT page_id FROM {table}").fetchall():
            found[page_id] |= {category}
    return dict(found)


def screenshot_ids(connection: DuckDBPyConnection) -> set[int]:
    rows = connection.execute("SELECT page_id FROM _pages WHERE kind = 'screenshot'").fetchall()
    return {page_id for (page_id,) in rows}


def save_shown_pages(connection: DuckDBPyConnection, shown: Mapping[int, int]) -> None:
    """Store the page that each screenshot shows, replacing all earlier ones."""
    connection.execute("DELETE FROM _screenshots")
    rows = [{"screenshot_id": screenshot, "shows": page} for screenshot, page in shown.items()]
    insert(connection, "_screenshots", rows)


def shown_pages(connection: DuckDBPyConnection) -> dict[int, int]:
    """The page that each screenshot shows. A screenshot that is a document of its own has none."""
    return dict(connection.execute("FROM _screenshots").fetchall())


def judged_thumbnails(connection: DuckDBPyConnection) -> dict[int, bytes]:
    """The first screen of each judged page that has one, as a JPEG file."""
    sql = """
        SELECT judged.page_id, thumbnail
        FROM (SELECT DISTINCT page_id FROM _matches) AS judged
        LEFT JOIN _screenshots ON shows = judged.page_id
        JOIN _appearance ON _appearance.page_id = coalesce(screenshot_id, judged.page_id)
    """
    return dict(connection.execute(sql).fetchall())
