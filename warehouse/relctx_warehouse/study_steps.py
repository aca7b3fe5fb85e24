"""The steps of a study file that are done.

They are recorded only while all the pages and judgements come from that file. A command that
changes either by hand deletes the record.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from duckdb import DuckDBPyConnection

from relctx_warehouse.bulk import insert

_IS_FOLLOWING_FILE = ContextVar("is_following_file", default=False)
_ANALYSIS: ContextVar[str | None] = ContextVar("analysis", default=None)


@contextmanager
def following_file() -> Iterator[None]:
    """Mark the block's changes of pages and judgements as those that a study file asks for."""
    token = _IS_FOLLOWING_FILE.set(True)
    try:
        yield
    finally:
        _IS_FOLLOWING_FILE.reset(token)


def note_changed_data(connection: DuckDBPyConnection) -> None:
    if not _IS_FOLLOWING_FILE.get():
        connection.execute("DELETE FROM _study_steps")


def has_data(connection: DuckDBPyConnection) -> bool:
    sql = "SELECT EXISTS (FROM _studies) OR EXISTS (FROM _pages)"
    return connection.execute(sql).fetchall() == [(True,)]


def data_steps(connection: DuckDBPyConnection) -> dict[str, str]:
    """The digest of each step that stored pages or judgements."""
    sql = "SELECT step, digest FROM _study_steps WHERE step NOT IN ('analysis', 'output')"
    return dict(connection.execute(sql).fetchall())


def save_data_steps(connection: DuckDBPyConnection, digests: Mapping[str, str]) -> None:
    """Replace the whole record, in the caller's transaction. No earlier analysis is reused."""
    connection.execute("DELETE FROM _study_steps")
    rows = [{"step": step, "digest": digest} for step, digest in digests.items()]
    insert(connection, "_study_steps", rows)


def analysis_steps(connection: DuckDBPyConnection) -> dict[str, int]:
    """The run of each analysis, by its digest."""
    sql = "SELECT digest, run_id FROM _study_steps JOIN _runs USING (run_id)"
    return dict(connection.execute(sql).fetchall())


@contextmanager
def running_analysis(digest: str) -> Iterator[None]:
    """Mark the run that the block stores as that of a study file's analysis."""
    token = _ANALYSIS.set(digest)
    try:
        yield
    finally:
        _ANALYSIS.reset(token)


def note_run(connection: DuckDBPyConnection, run_id: int | None) -> None:
    if run_id and (digest := _ANALYSIS.get()):
        connection.execute("INSERT INTO _study_steps VALUES ('analysis', ?, ?)", [digest, run_id])


def output_step(connection: DuckDBPyConnection) -> str | None:
    """The digest of the files that were written last, with all that they rest on."""
    rows = connection.execute("SELECT digest FROM _study_steps WHERE step = 'output'").fetchall()
    return rows[0][0] if rows else None


def save_output_step(connection: DuckDBPyConnection, digest: str) -> None:
    connection.execute("DELETE FROM _study_steps WHERE step = 'output'")
    connection.execute("INSERT INTO _study_steps VALUES ('output', ?, NULL)", [digest])
