"""The assets of a run's archives, set aside where every worker can look them up.

An archive can only be read from its start, and a page may come before or after its assets.
"""

import hashlib
import io
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relctx_extractors.assets import Asset, Store

_MOST_REDIRECTS = 20
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE contents (digest TEXT PRIMARY KEY, content BLOB);
    CREATE TABLE assets (key TEXT, container TEXT, digest TEXT, PRIMARY KEY (key, container));
    CREATE TABLE redirects (key TEXT PRIMARY KEY, target TEXT);
"""
_ASSET = """
    SELECT digest, length(content) FROM assets JOIN contents USING (digest) WHERE key = ? {}
"""


class AssetCacheWriter:
    """Of several assets with one key in one container, the first stands."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        self._db.executescript(_SCHEMA)

    def add(self, key: str, container: str, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        self._db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, content))
        self.add_again(key, container, digest)
        return digest

    def add_again(self, key: str, container: str, digest: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO assets VALUES (?, ?, ?)", (key, container, digest))

    def redirect(self, key: str, target: str) -> None:
        if key != target:
            self._db.execute("INSERT OR IGNORE INTO redirects VALUES (?, ?)", (key, target))

    def close(self) -> None:
        with closing(self._db):
            self._db.commit()


@dataclass(frozen=True)
class CachedAssets:
    path: Path
    container: str

    @contextmanager
    def open(self) -> Iterator[Store]:
        with closing(sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)) as db:
            yield _AssetCache(db, self.container)


class _AssetCache:
    """A path is looked up in the page's own container. A URL is looked up there first and then in
    the others, since a crawl is spread over many files."""

    def __init__(self, db: sqlite3.Connection, container: str) -> None:
        self._db = db
        self._container = container

    def get(self, key: str) -> Asset | None:
        key = key.encode("utf-8", "replace").decode()
        for _ in range(_MOST_REDIRECTS):
            found = self._one(_ASSET.format("AND container = ?"), key, self._container)
            if not found and key.startswith("http://"):
                found = self._one(_ASSET.format("LIMIT 1"), key)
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
