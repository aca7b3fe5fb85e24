"""The parts of the schema that follow from the feature catalogue and from the studies' contexts."""

from collections.abc import Sequence
from pathlib import Path
from string import Template

from duckdb import DuckDBPyConnection

from relctx_extractors.catalogue import CATALOGUE, Basis, catalogue_rows
from relctx_extractors.optional_catalogue import OPTIONAL, OPTIONAL_FEATURES
from relctx_warehouse.bulk import insert
from relctx_warehouse.engines import identifier, literal

JUDGEMENT_COLUMNS = frozenset(
    {"study", "page_id", "participant", "session", "grade", "relevant", "page", "line", "time"}
)
"""The fixed columns of the `judgements` view, whose names no context may take."""

_SQL_TYPES = {int: "BIGINT", float: "DOUBLE", str: "VARCHAR"}
_FOLDER = Path(__file__).parent


def feature_columns() -> dict[str, str]:
    """The column definitions that replace a placeholder such as `$page_features` in a step."""
    return {
        f"{basis.name.lower()}_features": ", ".join(
            f"{feature.name} {_SQL_TYPES[feature.kind]}"
            for feature in CATALOGUE + OPTIONAL_FEATURES
            if feature.basis is basis
        )
        for basis in Basis
    }


def create_views(connection: DuckDBPyConnection) -> None:
    """Create or replace every public view, and store the catalogue that one of them shows."""
    names = {
        f"{view}_names": ", ".join(feature.name for feature in features)
        for view, features in [("feature", CATALOGUE), *OPTIONAL.items()]
    }
    run_script(connection, _FOLDER / "views.sql", **names)
    create_judgements_view(connection)
    connection.execute("DELETE FROM _catalogue")
    insert(connection, "_catalogue", catalogue_rows())


def create_judgements_view(connection: DuckDBPyConnection) -> None:
    """Create or replace the `judgements` view, with a column for each context of any study."""
    studies = connection.execute("SELECT contexts FROM _studies ORDER BY study").fetchall()
    contexts = dict.fromkeys(name for (names,) in studies for name in names)
    columns = "".join(map(_context_column, contexts))
    run_script(connection, _FOLDER / "judgements_view.sql", context_columns=columns)


def private_tables(
    connection: DuckDBPyConnection, column: str, without: Sequence[str] = ()
) -> list[str]:
    """The quoted names of the private tables that have `column`, and none of `without`."""
    sql = """
        SELECT table_name FROM duckdb_columns()
        WHERE starts_with(table_name, '_') AND schema_name = 'main'
            AND table_oid IN (SELECT table_oid FROM duckdb_tables())
        GROUP BY table_name
        HAVING bool_or(column_name = ?) AND NOT bool_or(list_contains(?::VARCHAR[], column_name))
        ORDER BY table_name
    """
    names = connection.execute(sql, [column, list(without)]).fetchall()
    return [identifier(name) for (name,) in names]


def run_script(connection: DuckDBPyConnection, script: Path, **parts: str) -> None:
    """Run an SQL file, after replacing each `$name` in it with the part of that name."""
    connection.execute(Template(script.read_text("utf-8")).safe_substitute(parts))


def _context_column(name: str) -> str:
    return f", r.context_values[list_position(s.contexts, {literal(name)})] AS {identifier(name)} "
