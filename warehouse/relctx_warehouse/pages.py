"""Storing and reading pages and their features."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_extractors.extraction import Fingerprint, LinkRecord, PageRecord
from relctx_extractors.folders import Problem
from relctx_warehouse.bulk import delete, insert


class StoredPage(NamedTuple):
    page_id: int
    source: str
    fingerprint: Fingerprint
    listed_url: str | None


def stored_pages(connection: DuckDBPyConnection) -> list[StoredPage]:
    rows = connection.execute("""
        SELECT page_id, source, name, content_hash, assets, extractor_version, url
        FROM _pages LEFT JOIN _listed_urls USING (page_id)
        ORDER BY page_id
    """).fetchall()
    return [
        StoredPage(page_id, source, Fingerprint(name, digest, json.loads(assets), version), url)
        for page_id, source, name, digest, assets, version, url in rows
    ]


def page_files(connection: DuckDBPyConnection) -> list[tuple[int, str, str]]:
    """Each page's id, name and source."""
    return connection.execute("SELECT page_id, name, source FROM _pages ORDER BY name").fetchall()


def page_urls(connection: DuckDBPyConnection) -> dict[int, str]:
    return dict(
        connection.execute("SELECT page_id, url FROM _addresses WHERE url IS NOT NULL").fetchall()
    )


def save_pages(connection: DuckDBPyConnection, records: Mapping[int, PageRecord]) -> None:
    """Store pages under their ids, in place of any that had them."""
    delete(connection, ["_pages"], "page_id", records)
    delete(connection, ["_problems"], "source", (record.source for record in records.values()))
    rows = [
        {
            "page_id": page_id,
            "name": record.fingerprint.name,
            "source": record.source,
            "content_hash": record.fingerprint.content_hash,
            "encoding": record.encoding,
            "layout": "estimated",
            "extractor_version": record.fingerprint.extractor_version,
            "assets": json.dumps(record.fingerprint.assets),
            "own_url": record.own_url,
            "base_href": record.base_href,
            "hrefs": json.dumps(record.hrefs),
            **record.features,
        }
        for page_id, record in records.items()
    ]
    insert(connection, "_pages", rows)
    save_links(connection, {page_id: record.links for page_id, record in records.items()})


def save_links(connection: DuckDBPyConnection, records: Mapping[int, LinkRecord]) -> None:
    delete(connection, ["_addresses", "_links"], "page_id", records)
    addresses = [
        {"page_id": page_id, "url": r.url, "url_key": r.url_key, "host": r.host, **r.features}
        for page_id, r in records.items()
    ]
    links = [(page_id, *target) for page_id, r in records.items() for target in r.targets.items()]
    insert(connection, "_addresses", addresses)
    insert(connection, "_links", pd.DataFrame(links, columns=["page_id", "url_key", "host"]))


def save_listed_urls(connection: DuckDBPyConnection, urls: Mapping[int, str]) -> None:
    delete(connection, ["_listed_urls"], "page_id", urls)
    insert(connection, "_listed_urls", [{"page_id": key, "url": url} for key, url in urls.items()])


def save_problems(connection: DuckDBPyConnection, problems: Collection[Problem]) -> None:
    forget_problems(connection, (problem.source for problem in problems))
    insert(connection, "_problems", [vars(problem) for problem in problems])


def stored_problems(connection: DuckDBPyConnection) -> list[Problem]:
    rows = connection.execute("SELECT source, reason FROM _problems ORDER BY source").fetchall()
    return [Problem(*row) for row in rows]


def forget_problems(connection: DuckDBPyConnection, sources: Iterable[str]) -> None:
    delete(connection, ["_problems"], "source", sources)


def forget_pages(connection: DuckDBPyConnection, page_ids: Iterable[int]) -> None:
    tables = ["_pages", "_listed_urls", "_addresses", "_links", "_ranks"]
    delete(connection, tables, "page_id", page_ids)


def judged_features(connection: DuckDBPyConnection) -> pd.DataFrame:
    """The features and content hash of each page that a judgement names, indexed by page id."""
    return (
        connection.execute("""
            SELECT features.*, content_hash
            FROM features JOIN _pages USING (page_id)
            WHERE page_id IN (SELECT page_id FROM _matches)
        """)
        .df()
        .set_index("page_id")
    )
