"""Keeping the pages' absolute paths true when a project is moved or copied.

The warehouse records its own path. When it is opened elsewhere, each page is looked for at its old
place relative to the warehouse. `relctx/ingest/moved_pages.py` finds the pages that moved in any
other way, by their content.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_extractors.assets import content_digest
from relctx_files.errors import Unreadable
from relctx_files.paths import is_gone, read_file
from relctx_warehouse.bulk import delete, insert

log = logging.getLogger("relctx")


class Place(NamedTuple):
    """The `source` and `file` of a page's location."""

    source: str
    file: str


def follow_warehouse(connection: DuckDBPyConnection, path: Path) -> None:
    """Record the warehouse's real `path`, and update the paths of the files that came with it."""
    [(recorded,)] = connection.execute("SELECT own_path FROM _state").fetchall()
    if recorded == str(path):
        return
    connection.execute("UPDATE _state SET own_path = ?", [str(path)])
    if recorded is None or (old := _as_written(recorded)).parent == path.parent:
        return
    rows = connection.execute("""
        SELECT source, file, content_hash FROM _pages
        UNION ALL SELECT source, file, NULL FROM _problems
    """).fetchall()
    files = _files_that_came({file: content_hash for _, file, content_hash in rows}, old, path)
    places = {
        source: Place(files[file] + source.removeprefix(file), files[file])
        for source, file, _ in rows
        if file in files
    }
    _remember(connection, "true")
    move_sources(connection, places)
    if pages := sum(file in files for _, file, content_hash in rows if content_hash):
        log.info("The warehouse came from %s. Pages that came with it: %d.", old.parent, pages)


def move_sources(connection: DuckDBPyConnection, places: Mapping[str, Place]) -> None:
    """Give pages and problems new places, by their present source. The pages keep their ids."""
    if not places:
        return
    rows = [(source, *place) for source, place in places.items()]
    connection.execute("CREATE TEMP TABLE moves (old VARCHAR, source VARCHAR, file VARCHAR)")
    insert(connection, "moves", pd.DataFrame(rows, columns=["old", *Place._fields]))
    _remember(connection, "source IN (SELECT old FROM moves)")
    for table in ("_pages", "_problems"):
        connection.execute(f"""
            UPDATE {table} SET source = moves.source, file = moves.file
            FROM moves WHERE {table}.source = moves.old
        """)
    connection.execute("DROP TABLE moves")


def former_sources(connection: DuckDBPyConnection) -> list[tuple[int, str]]:
    """Each page's id with each source that it had before its present one."""
    return connection.execute("""
        SELECT page_id, source FROM _former_sources ANTI JOIN _pages USING (page_id, source)
        ORDER BY ALL
    """).fetchall()


def left_behind(connection: DuckDBPyConnection) -> set[int]:
    """The pages that kept their paths when the warehouse moved, and have not been seen since."""
    sql = "SELECT page_id FROM _former_sources JOIN _pages USING (page_id, source)"
    return {page_id for (page_id,) in connection.execute(sql).fetchall()}


def confirm_places(connection: DuckDBPyConnection, page_ids: Iterable[int]) -> None:
    """Record that an extraction has seen these pages at their present sources."""
    seen = left_behind(connection).intersection(page_ids)
    others = [row for row in former_sources(connection) if row[0] in seen] if seen else []
    delete(connection, ["_former_sources"], "page_id", seen)
    insert(connection, "_former_sources", pd.DataFrame(others, columns=["page_id", "source"]))


def _remember(connection: DuckDBPyConnection, condition: str) -> None:
    """Keep the present sources of the pages that satisfy an SQL condition as former ones."""
    connection.execute(f"""
        INSERT INTO _former_sources
        SELECT page_id, source FROM _pages WHERE {condition}
        EXCEPT SELECT page_id, source FROM _former_sources
    """)


def _files_that_came(files: Mapping[str, str | None], old: PurePath, new: Path) -> dict[str, str]:
    """The new path of each file that came with a warehouse from the path `old` to `new`.

    Files are judged together if they share the same folder with the warehouse. If any of them is at
    its new path, that folder came along, and the others were deleted from it. After a move, but not
    after a copy, a file that is still at its old path has stayed, unless only the new path has the
    content whose hash `files` gives. A file on another drive never comes along.
    """
    new_folders = dict(zip(old.parents, new.parents, strict=False))
    by_folder: dict[PurePath, dict[str, str]] = defaultdict(dict)
    for file in files:
        path = type(old)(file)
        if folder := next((each for each in path.parents if each in new_folders), None):
            target = str(new_folders[folder].joinpath(*path.parts[len(folder.parts) :]))
            if target not in files:  # Two stored pages never become one.
                by_folder[folder][file] = target
    is_copy = not is_gone(str(old))
    return {
        file: target
        for targets in by_folder.values()
        if not all(map(is_gone, targets.values()))
        for file, target in targets.items()
        if is_copy or is_gone(file) or _hash(file) != files[file] == _hash(target)
    }


def _hash(path: str) -> str:
    """The hash of a file that is one plain page. Any other file gives a text that is no page's."""
    try:
        return content_digest(read_file(path))
    except (OSError, Unreadable):
        return ""


def _as_written(path: str) -> PurePath:
    """Parse an absolute path that another operating system may have stored."""
    return PurePosixPath(path) if path.startswith("/") else PureWindowsPath(path)
