"""A temporary SQLite file that holds the assets of a run's archives, for all workers to read.

It is needed because an archive can only be read from its start, and a page may come before or after
its assets.
"""

import io
import os
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from relctx_extractors.assets import Asset, Store, content_digest

_MOST_REDIRECTS = 20
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB);
    CREATE TABLE assets (key TEXT, container TEXT, digest TEXT, PRIMARY KEY (key, container));
    CREATE TABLE redirects (key TEXT PRIMARY KEY, target TEXT);
"""
_ASSET = "SELECT digest, length(content) FROM assets JOIN contents USING (digest) WHERE key = ?"


class AssetCacheWriter:
    """Fills the cache. If a container has several assets with one key, the first is kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._db = sqlite3.connect(path)
        self._db.executescript(_SCHEMA)

    def add(self, key: str, container: str, content: bytes) -> None:
        digest = content_digest(content)
        self._db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, content))
        self.add_again(key, container, digest)

    def add_again(self, key: str, container: str, digest: str) -> None:
        """Give another key to content that is already in the cache."""
        row = (_stored_key(key), container, digest)
        self._db.execute("INSERT OR IGNORE INTO assets VALUES (?, ?, ?)", row)

    def redirect(self, key: str, target: str) -> None:
        if key != target:
            self._db.execute("INSERT OR IGNORE INTO redirects VALUES (?, ?)", (key, target))

    def close(self) -> None:
        with closing(self._db):
            self._db.commit()


@dataclass(frozen=True)
class CachedAssets:
    """The cache's path and a page's container, which a worker opens as a store."""

    path: Path
    container: str

    @contextmanager
    def open(self) -> Iterator[Store]:
        with closing(sqlite3.connect(read_only_uri(self.path), uri=True)) as db:
            yield _AssetCache(db, self.container)


class _AssetCache:
    """Looks up assets in the cache, following redirects.

    A path is looked up only in the page's own container. A URL is looked up there first and then in
    the other containers, because a crawl may be spread over many files.
    """

    def __init__(self, db: sqlite3.Connection, container: str) -> None:
        self._db = db
        self._container = container

    def get(self, key: str) -> Asset | None:
        key = _stored_key(key)
        for _ in range(_MOST_REDIRECTS):
            found = self._one(f"{_ASSET} AND container = ?", key, self._container)
            if not found and key.startswith("http://"):
                found = self._one(f"{_ASSET} LIMIT 1", key)
            if found:
                return self._asset(key, *found)
            if not (moved := self._one("SELECT target FROM redirects WHERE key = ?", key)):
                break
            [key] = moved
        return None

    def _asset(self, key: str, digest: str, length: int) -> Asset:
        sql = "SELECT content FROM contents WHERE digest = ?"
        return Asset(key, length, digest, lambda: io.BytesIO(self._one(sql, digest)[0]))

    def _one(self, sql: str, *values: str) -> Any:
        return self._db.execute(sql, values).fetchone()


def read_only_uri(path: PurePath) -> str:
    """Return the URI by which SQLite reads a file without locking it.

    `Path.as_uri` makes the server of a Windows share the URI's host, which SQLite refuses.
    """
    absolute = "/" + path.as_posix().removeprefix("/")
    return f"file://{quote(os.fsencode(absolute), safe='/:')}?immutable=1"


def _stored_key(key: str) -> str:
    """Return a key as valid text with composed accents. macOS zips decomposed names."""
    return unicodedata.normalize("NFC", key.encode("utf-8", "replace").decode())
