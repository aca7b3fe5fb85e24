"""Storing and reading pages and their features."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_extractors.catalogue import CATALOGUE, Category
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.optional_catalogue import OPTIONAL
from relctx_extractors.records import Fingerprint, LinkRecord, PageRecord
from relctx_extractors.sources.saved import Origin, PageLocation, Problem
from relctx_files.errors import InputError
from relctx_files.paths import printable
from relctx_warehouse.bulk import delete, insert
from relctx_warehouse.layouts import estimates_json, with_one_layout
from relctx_warehouse.optional import OPTIONAL_TABLES, save_optional, stored_categories
from relctx_warehouse.schema import private_tables
from relctx_warehouse.texts import TEXT_TABLES

_LOCATION = "source, file, name, origin, archive_url"
_CELLS_AT_ONCE = 1_000_000
_LEAST_COLUMNS_AT_ONCE = 8


class StoredPage(NamedTuple):
    """What an extraction needs to know to decide whether a stored page has changed."""

    page_id: int
    location: PageLocation
    fingerprint: Fingerprint
    listed_url: str | None
    categories: frozenset[Category]
    """The optional categories that were measured on it."""


def stored_pages(connection: DuckDBPyConnection) -> list[StoredPage]:
    locations, categories = page_locations(connection), stored_categories(connection)
    rows = connection.execute("""
        SELECT page_id, sent_charset, content_hash, assets, layout, extractor_version, kind, url
        FROM _pages LEFT JOIN _listed_urls USING (page_id)
        ORDER BY page_id
    """).fetchall()
    pages = []
    for page_id, charset, digest, assets, layout, version, kind, url in rows:
        location, is_rendered = locations[page_id], layout == "rendered"
        fingerprint = Fingerprint(
            location.name,
            location.url,
            charset,
            digest,
            json.loads(assets),
            is_rendered,
            version,
            DocumentKind(kind),
        )
        pages.append(
            StoredPage(page_id, location, fingerprint, url, categories.get(page_id, frozenset()))
        )
    return pages


def unused_page_id(connection: DuckDBPyConnection) -> int:
    """An id above all that pages have ever had, since runs and users' tables may hold those."""
    [(highest,)] = connection.execute("""
        SELECT max(page_id) FROM (
            SELECT page_id FROM _pages
            UNION ALL SELECT page_id FROM _predictions
            UNION ALL SELECT last_page_id FROM _state
        )
    """).fetchall()
    return int(highest) + 1


def page_locations(connection: DuckDBPyConnection) -> dict[int, PageLocation]:
    """The location of each page by its id, in order of name."""
    rows = connection.execute(f"SELECT page_id, {_LOCATION} FROM _pages ORDER BY name, source")
    return {page_id: _location(*location) for page_id, *location in rows.fetchall()}


def judged_page_files(connection: DuckDBPyConnection) -> pd.DataFrame:
    """Each judged web page's `source`, `file`, `sent_charset` and `content_hash`, by its id."""
    sql = """
        SELECT page_id, source, file, sent_charset, content_hash FROM _pages
        WHERE kind = 'html' AND page_id IN (SELECT page_id FROM _matches)
    """
    return connection.execute(sql).df().set_index("page_id")


def page_urls(connection: DuckDBPyConnection) -> dict[int, str]:
    rows = connection.execute("SELECT page_id, url FROM _addresses WHERE url IS NOT NULL")
    return dict(rows.fetchall())


def save_pages(connection: DuckDBPyConnection, records: Mapping[int, PageRecord]) -> None:
    """Store pages under their ids, replacing any pages that had those ids."""
    [(highest,)] = connection.execute("SELECT coalesce(max(page_id), 0) FROM _pages").fetchall()
    replaced = [page_id for page_id in records if page_id <= highest]
    delete(connection, ["_pages", *OPTIONAL_TABLES.values(), *TEXT_TABLES], "page_id", replaced)
    forget_problems(connection, (record.location.source for record in records.values()))
    rows = [
        {
            "page_id": page_id,
            **_location_columns(record.location),
            "archive_url": record.fingerprint.archive_url,
            "sent_charset": record.fingerprint.charset,
            "content_hash": record.fingerprint.content_hash,
            "encoding": record.encoding,
            "layout": "rendered" if record.fingerprint.is_rendered else "estimated",
            "estimates": estimates_json(record.estimates),
            "kind": record.fingerprint.kind.value,
            "page_count": record.page_count,
            "extractor_version": record.fingerprint.extractor_version,
            "assets": json.dumps(record.fingerprint.assets),
            "own_url": record.stated_url,
            "base_href": record.base_href,
            "hrefs": json.dumps(record.hrefs),
            "shortfalls": list(map(printable, record.shortfalls)),
            **record.features,
        }
        for page_id, record in records.items()
    ]
    insert(connection, "_pages", rows)
    save_links(connection, {page_id: record.links for page_id, record in records.items()})
    save_optional(connection, {page_id: record.optional for page_id, record in records.items()})


def save_links(connection: DuckDBPyConnection, records: Mapping[int, LinkRecord]) -> None:
    """Replace the URL, link features and outgoing links of each of these pages."""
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


def save_redirects(connection: DuckDBPyConnection, redirects: Mapping[str, str]) -> None:
    delete(connection, ["_redirects"], "url", redirects)
    insert(connection, "_redirects", pd.DataFrame(redirects.items(), columns=["url", "target"]))


def stored_redirects(connection: DuckDBPyConnection) -> dict[str, str]:
    return dict(connection.execute("SELECT url, target FROM _redirects ORDER BY url").fetchall())


def save_problems(connection: DuckDBPyConnection, problems: Collection[Problem]) -> None:
    forget_problems(connection, (problem.location.source for problem in problems))
    rows = [_location_columns(p.location) | {"reason": printable(p.reason)} for p in problems]
    insert(connection, "_problems", rows)


def stored_problems(connection: DuckDBPyConnection) -> list[Problem]:
    rows = connection.execute(f"SELECT reason, {_LOCATION} FROM _problems ORDER BY source")
    return [Problem(_location(*location), reason) for reason, *location in rows.fetchall()]


def stored_shortfalls(connection: DuckDBPyConnection) -> list[tuple[str, str]]:
    """The source of each stored page that was not measured in full, and what it lacks."""
    return connection.execute("""
        SELECT source, array_to_string(shortfalls, '; ') FROM _pages
        WHERE len(shortfalls) > 0 ORDER BY source
    """).fetchall()


def identical_pages(connection: DuckDBPyConnection) -> list[list[str]]:
    """The names in each set of pages that have the same content."""
    rows = connection.execute("""
        SELECT list(name ORDER BY name) FROM pages
        GROUP BY content_hash HAVING count(*) > 1 ORDER BY 1
    """).fetchall()
    return [names for (names,) in rows]


def forget_problems(connection: DuckDBPyConnection, sources: Iterable[str]) -> None:
    delete(connection, ["_problems"], "source", sources)


def forget_findings(connection: DuckDBPyConnection) -> None:
    """Delete the problems and the redirects. An extraction finds again those that still exist."""
    connection.execute("DELETE FROM _problems; DELETE FROM _redirects")


def forget_pages(connection: DuckDBPyConnection, page_ids: Collection[int]) -> None:
    """Delete pages from every table but those of runs and studies. Their ids stay taken."""
    if page_ids:
        connection.execute("UPDATE _state SET last_page_id = ?", [unused_page_id(connection) - 1])
        tables = private_tables(connection, "page_id", without=["run_id", "study"])
        delete(connection, tables, "page_id", page_ids)


def dropped_pages(connection: DuckDBPyConnection) -> set[int]:
    """The pages that their archive no longer held when it was last read."""
    return {page_id for (page_id,) in connection.execute("FROM _dropped_pages").fetchall()}


def update_dropped_pages(
    connection: DuckDBPyConnection, *, seen: Iterable[int], dropped: Iterable[int]
) -> None:
    known = dropped_pages(connection)
    delete(connection, ["_dropped_pages"], "page_id", known.intersection(seen))
    insert(connection, "_dropped_pages", [{"page_id": each} for each in set(dropped) - known])


def page_features(
    connection: DuckDBPyConnection, *, judged_in: str | None, also: Iterable[int] = ()
) -> pd.DataFrame:
    """The features, content hash, layout and kind of pages, indexed by page id.

    The pages are those of the study `judged_in` and the ids in `also`, or all pages if `judged_in`
    is None. A column named after each optional category says whether the page has it. If only
    some of the pages were rendered, all have their estimates.
    """
    source = """
        FROM features JOIN pages USING (page_id)
        WHERE $study IS NULL
            OR page_id IN (SELECT page_id FROM _matches WHERE study = $study)
            OR page_id IN (SELECT unnest($also::BIGINT[]))
        ORDER BY page_id
    """
    # A query holds its result several times over, so many pages are read a few columns at a time.
    [(count,)] = connection.execute("SELECT count(*) FROM _pages").fetchall()
    step = max(_LEAST_COLUMNS_AT_ONCE, _CELLS_AT_ONCE // max(1, count))
    names = ["page_id", "features.name", "features.url", *(each.name for each in CATALOGUE)]
    names += ["content_hash", "layout", "kind", "extractor_version"]
    parameters = {"study": judged_in, "also": list(also)}
    listed = (", ".join(names[start : start + step]) for start in range(0, len(names), step))
    parts = [connection.execute(f"SELECT {part} {source}", parameters).df() for part in listed]
    pages = with_one_layout(connection, pd.concat(parts, axis="columns"))
    for category, table in OPTIONAL_TABLES.items():
        values = pd.DataFrame()
        if connection.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchall():  # Its view is slower.
            sql = f"SELECT * EXCLUDE (name) FROM {category}_features"
            values = connection.execute(sql).df().set_index("page_id")
        if len(values):
            pages = pages.join(values, on="page_id")
        pages = pages.assign(**{category.value: pages["page_id"].isin(values.index)})
    _require_one_version(pages)
    return pages.set_axis(pages["page_id"].to_numpy(object))


def _require_one_version(pages: pd.DataFrame) -> None:
    """Refuse documents that two versions of the extractor measured by different definitions.

    The versions define the optional categories, and the text of other kinds than web pages,
    differently. In a web page's own features they differ only by the mending of rare faults.
    """
    if pages["extractor_version"].nunique() < 2:
        return
    is_affected = [pages[category.value] for category in OPTIONAL]
    for affected in (*is_affected, pages["kind"] != DocumentKind.HTML.value):
        versions = pages["extractor_version"][affected]
        if len(older := pages["name"][affected][versions < versions.max()]):
            raise InputError(
                f"An earlier version of relctx measured {len(older):,} of the {len(pages):,} "
                f"pages, such as {older.iloc[0]}, so they cannot be compared with the others.\n"
                "Run `relctx extract` on their files again, or use `relctx remove --pages`."
            )


def _location(source: str, file: str, name: str, origin: str, url: str | None) -> PageLocation:
    return PageLocation(source, file, name, Origin(origin), url)


def _location_columns(location: PageLocation) -> dict[str, object]:
    return {
        "source": location.source,
        "file": printable(location.file),
        "name": location.name,
        "origin": location.origin.value,
        "archive_url": location.url,
    }
