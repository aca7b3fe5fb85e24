"""Keeping link features and PageRank true to the pages' URLs."""

import json
from collections.abc import Mapping

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_extractors.extraction import link_record
from relctx_extractors.pagerank import pagerank
from relctx_warehouse.bulk import insert
from relctx_warehouse.pages import save_links

PageScores = Mapping[tuple[str, str], float]
"""By feature, and by the key of a URL or by a host."""

_SCORE_KEYS = {"pagerank": "url_key", "host_pagerank": "host"}


def update_urls(connection: DuckDBPyConnection, judged_urls: Mapping[int, str]) -> None:
    """Give each page its archive's URL, else its listed one, else the judgements', else its own."""
    rows = connection.execute("""
        SELECT page_id, a.url, coalesce(archive_url, l.url), own_url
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
    pages = connection.execute(
        "SELECT page_id, host FROM _addresses WHERE host IS NOT NULL ORDER BY url, page_id"
    ).df()
    page_edges = """
        SELECT origin.page_id AS origin, target.page_id AS target
        FROM _links AS link
        JOIN _addresses AS origin ON origin.page_id = link.page_id
        JOIN _addresses AS target ON target.url_key = link.url_key
        WHERE origin.url_key <> target.url_key
    """
    # A host is known by its first page.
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
    connection.execute("DELETE FROM _ranks")
    insert(connection, "_ranks", pd.DataFrame(ranks))
    for feature in _scored_features(connection):
        connection.execute(f"""
            UPDATE _ranks SET {feature} = score
            FROM _addresses AS a
            LEFT JOIN _page_scores ON feature = '{feature}' AND key = a.{_SCORE_KEYS[feature]}
            WHERE a.page_id = _ranks.page_id
        """)


def save_page_scores(connection: DuckDBPyConnection, scores: PageScores) -> None:
    """In place of all earlier ones."""
    connection.execute("DELETE FROM _page_scores")
    rows = [(*feature_and_key, score) for feature_and_key, score in scores.items()]
    insert(connection, "_page_scores", pd.DataFrame(rows, columns=["feature", "key", "score"]))


def unscored_pages(connection: DuckDBPyConnection) -> dict[str, int]:
    """For each feature that takes outside scores, how many pages have none."""
    sql = "SELECT count(*) FROM features WHERE {} IS NULL"
    counts = {
        feature: connection.execute(sql.format(feature)).fetchall()[0][0]
        for feature in _scored_features(connection)
    }
    return {feature: count for feature, count in counts.items() if count}


def _scored_features(connection: DuckDBPyConnection) -> list[str]:
    given = connection.execute("SELECT DISTINCT feature FROM _page_scores").fetchall()
    return [feature for feature in _SCORE_KEYS if (feature,) in given]


def _ranks(connection: DuckDBPyConnection, nodes: pd.Series, edges: str) -> pd.Series:
    """For each of `nodes`, which may repeat."""
    distinct, found = pd.Index(nodes.unique()), connection.execute(edges).fetchnumpy()
    scores = pagerank(len(distinct), *map(distinct.get_indexer, (found["origin"], found["target"])))
    return nodes.map(pd.Series(scores, distinct, float))
