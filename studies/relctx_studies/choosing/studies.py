"""Loading studies as the user's choices change them."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_files.errors import InputError
from relctx_studies.choosing.choices import Choices
from relctx_studies.choosing.expressions import evaluate
from relctx_studies.grouping.groups import UNDIVIDED, document_keys
from relctx_studies.grouping.requested_groups import choose_studies
from relctx_studies.importing.grades.relevance import in_order, relevance_of
from relctx_studies.importing.roles import CONTEXT_HEADERS
from relctx_studies.values import merge_spellings
from relctx_warehouse.judgements import Study, load_study
from relctx_warehouse.state import require_linked

log = logging.getLogger("relctx")

_VIEW_COLUMNS = ["page_id", "participant", "session", "grade", "relevant", "page", "line", "time"]
"""The columns of the view `judgements`, besides `study` and the contexts."""


@dataclass(frozen=True)
class Exclusions:
    """What `--where` left out of a study."""

    imported: int
    """The number of judgements before any was left out."""
    judgements: int
    undecided: int
    """Those left out because the condition is NULL for them, and not because it is false."""
    participants: int
    """The participants who have no judgement left. Likewise `pages`."""
    pages: int

    def __str__(self) -> str:
        if not self.judgements:
            return f"The condition left out none of the {self.imported:,} judgements."
        text = f"The condition left out {self.judgements:,} of {self.imported:,} judgements."
        if self.undecided:
            text += f" For {self.undecided:,} of them it could not be decided, for lack of a value."
        lost = {"the participants": self.participants, "the pages": self.pages}
        if parts := [f"{count:,} of {name}" for name, count in lost.items() if count]:
            text += f" No judgement is left for {' and '.join(parts)}."
        return text


def load_studies(
    connection: DuckDBPyConnection, wanted: str | None, choices: Choices
) -> list[Study]:
    """Load the study `wanted`, or all of them, and say what the choices leave out.

    A study that keeps no judgement is dropped with a warning. If none is left, that is an error.
    """
    require_linked(connection)
    columns = context_names(connection)
    studies = []
    for name in choose_studies(connection, wanted):
        study, exclusions = apply_choices(load_study(connection, name), choices, columns)
        if exclusions:
            is_suspect = exclusions.undecided or exclusions.judgements in (0, exclusions.imported)
            log.log(logging.WARNING if is_suspect else logging.INFO, "%s: %s", name, exclusions)
        if not exclusions or exclusions.judgements < exclusions.imported:
            studies.append(study)
    if not studies:
        raise InputError(
            f"No judgement satisfies --where {choices.where}\n"
            "Text must match in its letter case. `relctx groups --by NAME` lists a column's values."
        )
    return studies


def context_names(connection: DuckDBPyConnection) -> list[str]:
    """The contexts of all the studies."""
    names = connection.table("judgements").columns
    return [name for name in names if name not in ("study", *_VIEW_COLUMNS)]


def apply_choices(
    study: Study, choices: Choices, columns: Collection[str]
) -> tuple[Study, Exclusions | None]:
    """Set the threshold, derive the contexts, and then leave out judgements.

    `columns` are the contexts of all the studies, which the SQL may name.
    """
    if choices.relevant is not None:
        study = _with_threshold(study, choices.relevant)
    for name, sql in choices.derive:
        study = _with_context(study, name, sql, columns)
    if choices.where is None:
        return study, None

    judged = study.judged
    holds = _evaluate("--where", choices.where, study, columns, "BOOLEAN").astype("boolean")
    kept = judged[holds.fillna(False)]
    exclusions = Exclusions(
        len(judged),
        len(judged) - len(kept),
        int(holds.isna().sum()),
        judged["participant"].nunique() - kept["participant"].nunique(),
        document_keys(judged).nunique() - document_keys(kept).nunique(),
    )
    left_out = judged.index.difference(kept.index)
    rows, contexts = study.rows.drop(left_out), study.contexts.drop(left_out)
    return replace(study, rows=rows, contexts=contexts), exclusions


def _with_threshold(study: Study, rule: str) -> Study:
    grades = study.judged["grade"]
    scale = in_order(grades.unique().tolist(), study.scale)
    relevance = relevance_of(scale, rule, study.scale, f"Study {study.name}")
    return replace(study, rows=study.rows.assign(relevant=grades.map(relevance).astype("boolean")))


def _with_context(study: Study, name: str, sql: str, columns: Collection[str]) -> Study:
    if name in (UNDIVIDED, "study", *_VIEW_COLUMNS, *study.contexts):
        raise InputError(
            f"--derive {name}: study {study.name} already uses that name.\n"
            f"Give the new context another, such as {name}_group."
        )
    texts = _evaluate(f"--derive {name}", sql, study, columns, "VARCHAR").astype("string")
    texts = texts.fillna("").str.strip().str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    values, _ = merge_spellings(texts.astype(object))
    return replace(
        study,
        contexts=study.contexts.assign(**{name: values.astype(object)}),
        roles={name: name, **study.roles} if name in CONTEXT_HEADERS else study.roles,
        derived=(*study.derived, name),
    )


def _evaluate(
    option: str, sql: str, study: Study, columns: Collection[str], kind: str
) -> pd.Series:
    judged = study.judged[_VIEW_COLUMNS].assign(study=study.name)
    judgements = judged.join(study.contexts.assign(**study.aliases))
    other_columns = [name for name in columns if name not in judgements]
    return evaluate(option, sql, judgements, other_columns, kind)
