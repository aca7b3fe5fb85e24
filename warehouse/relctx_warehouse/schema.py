"""The warehouse's tables and views, from the .sql files and the feature catalogue."""

from collections.abc import Iterable
from importlib.resources import files

from duckdb import DuckDBPyConnection

from relctx_extractors.catalogue import CATALOGUE, Basis, catalogue_rows
from relctx_warehouse.bulk import insert

FORMAT_VERSION = 1
"""Raise it with any change to schema.sql or to the catalogue's names and types."""

JUDGEMENT_COLUMNS = frozenset(
    {"study", "page_id", "participant", "session", "grade", "relevant", "page", "line", "time"}
)
"""The fixed columns of the `judgements` view, whose names no context may take."""

_SQL_TYPES = {int: "BIGINT", float: "DOUBLE", str: "VARCHAR"}


def create(connection: DuckDBPyConnection) -> None:
    columns = {
        f"{basis.name.lower()}_features": ", ".join(
            f"{feature.name} {_SQL_TYPES[feature.kind]}"
            for feature in CATALOGUE
            if feature.basis is basis
        )
        for basis in Basis
    }
    _run(connection, "schema.sql", **columns)
    _run(connection, "views.sql", feature_names=", ".join(feature.name for feature in CATALOGUE))
    create_judgements_view(connection, [])
    insert(connection, "_catalogue", catalogue_rows())
    insert(connection, "_format", [{"version": FORMAT_VERSION}])


def create_judgements_view(connection: DuckDBPyConnection, contexts: Iterable[str]) -> None:
    columns = "".join(map(_context_column, contexts))
    _run(connection, "judgements_view.sql", context_columns=columns)


def _context_column(name: str) -> str:
    literal, identifier = name.replace("'", "''"), name.replace('"', '""')
    return f""", r.context_values[list_position(s.contexts, '{literal}')] AS "{identifier}" """


def _run(connection: DuckDBPyConnection, script: str, **parts: str) -> None:
    connection.execute(files(__package__).joinpath(script).read_text("utf-8").format(**parts))
