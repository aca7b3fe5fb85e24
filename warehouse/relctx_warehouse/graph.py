"""Updating the link features and PageRank when the pages' URLs change."""

import json
from collections.abc import Mapping

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_extractors.kinds import DocumentKind
from relctx_extractors.pagerank import pagerank
from relctx_extractors.records import link_record
from relctx_warehouse.bulk import insert
from relctx_warehouse.pages import save_links

PageScores = Mapping[tuple[str, str], float]
"""Scores from `--page-scores`. A key is a feature's name, and a URL's key or a host."""

_SCORE_KEYS = {"pagerank": "url_key", "host_pagerank": "host"}


def update_urls(connection: DuckDBPyConnection, judged_urls: Mapping[int, str]) -> None:
    """Choose each page's URL, and recompute the link features of pages whose URL has changed.

    In order of preference, the URL comes from the page's web archive, from a list of URLs, from the
    judgements, or from the page itself.
    """
    rows = connection.execute("""
        SELECT page_id, a.url, coalesce(archive_url, l.url), own_url
        FROM _pages JOIN _addresses AS a USING (page_id) LEFT JOIN _listed_urls AS l USING (page_id)
    """).fetchall()
    changed = {
        page_id: url
        for page_id, stored_url, listed_url, declared_url in rows
        if (url := listed_url or judged_urls.get(page_id) or declared_url) != stored_url
    }
    if changed:
        sql = "SELECT page_id, hrefs, base_href, kind FROM _pages WHERE page_id IN (FROM unnest(?))"
        pages = connection.execute(sql, [list(changed)]).fetchall()
        records = {
            page_id: link_record(json.loads(hrefs), base, changed[page_id], DocumentKind(kind))
            for page_id, hrefs, base, kind in pages
        }
        save_links(connection, records)


def update_ranks(connection: DuckDBPyConnection) -> None:
    """Compute the PageRank of the pages that have a URL, and of their hosts.

    Links from a page to itself, or out of the collection, are ignored. In the graph of hosts, a
    host's node is the lowest id among its pages. Scores from `--page-scores` replace the results.
    """
    sql = "SELECT page_id, host FROM _addresses WHERE host IS NOT NULL ORDER BY url, page_id"
    pages = connection.execute(sql).df()
    connection.execute("DELETE FROM _ranks")
    if pages.empty:
        return
    page_edges = """
        SELECT origin.page_id AS origin, target.page_id AS target
        FROM _links AS link
        JOIN _addresses AS origin ON origin.page_id = link.page_id
        JOIN _addresses AS target ON target.url_key = link.url_key
        WHERE origin.url_key <> target.url_key
    """
    host_edges = """
        WITH hosts AS (SELECT host, min(page_id) AS id FROM _addresses GROUP BY host)
        SELECT DISTINCT origin.id AS origin, target.id AS target
        FROM _links AS link
        JOIN _addresses AS page USING (page_id)
        JOIN hosts AS origin ON origin.host = page.host
        JOIN hosts AS target ON target.host = link.host
        WHERE origin.id <> target.id
    """
    hosts = pages.groupby("host")["page_id"].transform("min")
    ranks = {
        "page_id": pages["page_id"],
        "pagerank": _ranks(connection, pages["page_id"], page_edges),
        "host_pagerank": _ranks(connection, hosts, host_edges),
    }
    insert(connection, "_ranks", pd.DataFrame(ranks))
    for feature in _scored_features(connection):
        connection.execute(f"""
            UPDATE _ranks SET {feature} = score
            FROM _addresses AS a
            LEFT JOIN _page_scores ON feature = '{feature}' AND key = a.{_SCORE_KEYS[feature]}
            WHERE a.page_id = _ranks.page_id
        """)


def save_page_scores(connection: DuckDBPyConnection, scores: PageScores) -> None:
    """Store the scores of `--page-scores`, replacing all earlier ones."""
    connection.execute("DELETE FROM _page_scores")
    rows = [(*feature_and_key, score) for feature_and_key, score in scores.items()]
    insert(connection, "_page_scores", pd.DataFrame(rows, columns=["feature", "key", "score"]))


def unscored_pages(connection: DuckDBPyConnection) -> dict[str, int]:
    """Count the pages without a score, for each feature that `--page-scores` supplies."""
    counts = {
        name: len(connection.view("features").filter(f"{name} IS NULL"))
        for name in _scored_features(connection)
    }
    return {feature: count for feature, count in counts.items() if count}


def _scored_features(connection: DuckDBPyConnection) -> list[str]:
    given = connection.execute("SELECT DISTINCT feature FROM _page_scores").fetchall()
    return [feature for feature in _SCORE_KEYS if (feature,) in given]


def _ranks(connection: DuckDBPyConnection, nodes: pd.Series, edges: str) -> pd.Series:
    """The PageRank of each of `nodes`, which may repeat. The query `edges` gives the graph."""
    distinct, found = pd.Index(nodes.unique()), connection.execute(edges).fetchnumpy()
    scores = pagerank(len(distinct), *map(distinct.get_indexer, (found["origin"], found["target"])))
    return nodes.map(pd.Series(scores, distinct, float))
