"""Storing and reading studies."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_files.tables import BadRow
from relctx_warehouse.bulk import batches, delete, insert, insert_with_list
from relctx_warehouse.page_values import PageValues, load_page_values, save_page_values
from relctx_warehouse.removal import forget_lost_values
from relctx_warehouse.schema import create_judgements_view

_IMPORTED_TABLES = (
    *("_studies", "_rows", "_rejected_rows", "_page_features", "_described_pages"),
    *("_queries", "_languages", "_query_vectors", "_match_features", "_match_inputs"),
)
"""The tables whose rows of a study go when it is imported again. Its results stay."""
_LEAST_ROWS_TO_SHARE = 1000


@dataclass(frozen=True)
class Study:
    """One imported table of judgements."""

    name: str
    source: str
    rows: pd.DataFrame
    """The columns of the table `_rows`. A loaded study also has the fields of `Match`."""
    contexts: pd.DataFrame
    """One column for each context, row for row with `rows`."""
    rejected: list[BadRow]
    stage_derived: bool
    features: list[str]
    """The contexts that are also features of a judgement."""
    page_values: PageValues = field(default_factory=PageValues)
    origins: Mapping[str, str] = field(default_factory=dict)
    """The file of each context that was joined to the table."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The contexts that hold the `topic` and the `query`, as far as the study has them."""
    is_anonymous: bool = False
    """Whether the import was told that no column holds the participant."""
    scale: Mapping[str, str] = field(default_factory=dict)
    """The grades in order, if they are labels whose order is known, each with a code or a blank."""
    derived: tuple[str, ...] = ()
    """The contexts that `--derive` added."""
    queries: pd.DataFrame | None = None
    """Each `topic` and `query` of `--queries`. This and `language` are stored, but not loaded."""
    language: str | None = None

    @property
    def aliases(self) -> dict[str, pd.Series]:
        """The contexts of `roles` under the names `topic` and `query`, where those are free."""
        roles = self.roles.items()
        return {role: self.contexts[name] for role, name in roles if role not in self.contexts}

    @cached_property
    def judged(self) -> pd.DataFrame:
        """The rows that hold a judgement."""
        is_judged = self.rows["relevant"].notna()
        return self.rows if is_judged.all() else self.rows[is_judged]

    @property
    def has_pages(self) -> bool:
        """Whether any judgement matches a stored page."""
        return bool(self.judged["page_id"].notna().any())

    @property
    def is_pageless(self) -> bool:
        """Whether the study has no stored pages, and is analysed on its own features alone."""
        return not self.has_pages and bool(self.features or len(self.page_values))


class Match(NamedTuple):
    """The page that an id names, or the reason why it names none."""

    page_id: int | None
    reason: str | None = None
    """Why there is no page."""
    likely: str | None = None
    """The pages that may have been meant."""


def save_study(connection: DuckDBPyConnection, study: Study) -> None:
    """Store a study, replacing any study of the same name."""
    if study.name in study_names(connection):
        forget_lost_values(connection, study.name, study.rows, study.contexts)
        delete(connection, _IMPORTED_TABLES, "study", [study.name])
    origins = [study.origins.get(context) for context in study.contexts]
    connection.execute(
        "INSERT INTO _studies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            study.name,
            study.source,
            list(study.contexts),
            study.stage_derived,
            study.features,
            origins,
            study.roles.get("topic"),
            study.roles.get("query"),
            study.is_anonymous,
            [{"label": label, "code": code} for label, code in study.scale.items()],
        ],
    )
    rows = study.rows.assign(study=study.name)
    insert_with_list(connection, "_rows", rows, "context_values", study.contexts)
    save_page_values(connection, study.name, study.page_values)
    if study.queries is not None:
        insert(connection, "_queries", study.queries.assign(study=study.name))
    if study.language is not None:
        insert(connection, "_languages", [{"study": study.name, "language": study.language}])
    rejected = [{"study": study.name, **row._asdict()} for row in study.rejected]
    insert(connection, "_rejected_rows", rejected)
    create_judgements_view(connection)


def study_names(connection: DuckDBPyConnection) -> list[str]:
    rows = connection.execute("SELECT study FROM _studies ORDER BY study").fetchall()
    return [name for (name,) in rows]


def load_study(connection: DuckDBPyConnection, name: str) -> Study:
    """Read a stored study, with the page that each of its rows matches."""
    sql = """
        SELECT source, contexts, stage_derived, features, origins,
            {'topic': topic_column, 'query': query_column}, is_anonymous, scale
        FROM _studies WHERE study = ?
    """
    [(source, contexts, stage_derived, features, origins, roles, is_anonymous, scale)] = (
        connection.execute(sql, [name]).fetchall()
    )
    values = [f"context_{position}" for position in range(1, len(contexts) + 1)]
    unpacked = "".join(f", context_values[{i}] AS {value}" for i, value in enumerate(values, 1))
    sql = f"""
        SELECT * EXCLUDE (study, context_values) {unpacked}
        FROM _rows LEFT JOIN _matches USING (study, page)
        WHERE study = ? ORDER BY line, _rows.rowid  -- Stacked rows share a line.
    """
    rows = pd.concat(map(_with_shared_texts, batches(connection, sql, [name])), ignore_index=True)
    sql = "SELECT line, reason FROM _rejected_rows WHERE study = ? ORDER BY line"
    rejected = connection.execute(sql, [name]).fetchall()
    return Study(
        name,
        source,
        rows.drop(columns=values),
        rows[values].set_axis(contexts, axis="columns"),
        [BadRow(*row) for row in rejected],
        stage_derived,
        features,
        load_page_values(connection, name),
        {context: file for context, file in zip(contexts, origins or (), strict=False) if file},
        {role: context for role, context in roles.items() if context},
        is_anonymous,
        {grade["label"]: grade["code"] for grade in scale or ()},
    )


def _with_shared_texts(rows: pd.DataFrame) -> pd.DataFrame:
    """Let equal cells share one string. DuckDB makes one for each cell, of 50 bytes or more."""
    if len(rows) < _LEAST_ROWS_TO_SHARE:
        return rows
    for name, cells in rows.items():
        if pd.api.types.is_string_dtype(cells.dtype):
            positions, texts = pd.factorize(cells)
            if 0 < len(texts) < len(cells):
                rows[name] = texts.array.take(positions, allow_fill=True)
    return rows


def with_matches(connection: DuckDBPyConnection, study: Study) -> Study:
    """Complete a study that was just stored, as `load_study` would, without reading its rows."""
    sql = "SELECT page, page_id, reason, likely FROM _matches WHERE study = ?"
    matches = connection.execute(sql, [study.name]).df().set_index("page")
    matched = matches.reindex(study.rows["page"]).set_axis(study.rows.index)
    rows = pd.concat([study.rows, matched], axis="columns")
    pages = study.page_values.pages
    pages = pages.assign(page_id=matches["page_id"].reindex(pages["page"]).array)
    return replace(study, rows=rows, page_values=replace(study.page_values, pages=pages))


def page_references(connection: DuckDBPyConnection) -> list[tuple[str, str, str | None, int]]:
    """Each study's page ids, with each URL given beside them and the number of such rows."""
    return connection.execute("""
        SELECT study, page, url, count(*) FROM _rows GROUP BY ALL
        UNION ALL
        SELECT study, page, NULL, 0 FROM _described_pages
    """).fetchall()


def save_matches(connection: DuckDBPyConnection, matches: Mapping[tuple[str, str], Match]) -> None:
    """Replace all stored matches. Each key is a study's name and an id of that study."""
    connection.execute("DELETE FROM _matches")
    rows = [(*study_and_page, *match) for study_and_page, match in matches.items()]
    insert(connection, "_matches", pd.DataFrame(rows, columns=["study", "page", *Match._fields]))
