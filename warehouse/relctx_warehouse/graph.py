"""Keeping link features and PageRank true to the pages' URLs."""

import json
from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from relctx_extractors.extraction import link_record
from relctx_extractors.pagerank import pagerank
from relctx_warehouse.bulk import insert
from relctx_warehouse.pages import save_links


def update_urls(connection: DuckDBPyConnection, judged_urls: Mapping[int, str]) -> None:
    """Give each page its listed URL, else the judgements', else its own. Sort its links anew."""
    rows = connection.execute("""
        SELECT page_id, a.url, l.url, own_url
        FROM _pages JOIN _addresses AS a USING (page_id) LEFT JOIN _listed_urls AS l USING (page_id)
    """).fetchall()
    changed = {
        page_id: url
        for page_id, present, listed, own in rows
        if (url := listed or judged_urls.get(page_id) or own) != present
    }
    if changed:
        pages = connection.execute(
            "SELECT page_id, hrefs, base_href FROM _pages WHERE page_id IN (SELECT unnest(?))",
            [list(changed)],
        ).fetchall()
        records = {
            page_id: link_record(json.loads(hrefs), base, changed[page_id])
            for page_id, hrefs, base in pages
        }
        save_links(connection, records)


def update_ranks(connection: DuckDBPyConnection) -> None:
    """Rank the pages that have a URL. Links to oneself, or out of the collection, are no edges."""
    hosts = dict(
        connection.execute(
            "SELECT page_id, host FROM _addresses WHERE host IS NOT NULL ORDER BY url, page_id"
        ).fetchall()
    )
    page_edges = connection.execute("""
        SELECT origin.page_id, target.page_id
        FROM _links AS link
        JOIN _addresses AS origin ON origin.page_id = link.page_id
        JOIN _addresses AS target ON target.url_key = link.url_key
        WHERE origin.url_key <> target.url_key
    """).fetchall()
    host_edges = connection.execute("""
        SELECT DISTINCT origin.host, link.host
        FROM _links AS link JOIN _addresses AS origin USING (page_id)
        WHERE origin.host <> link.host AND link.host IN (SELECT host FROM _addresses)
    """).fetchall()
    page_ranks = pagerank(hosts, page_edges)
    host_ranks = pagerank(hosts.values(), host_edges)
    connection.execute("DELETE FROM _ranks")
    rows = [
        {"page_id": page_id, "pagerank": page_ranks[page_id], "host_pagerank": host_ranks[host]}
        for page_id, host in hosts.items()
    ]
    insert(connection, "_ranks", rows)
