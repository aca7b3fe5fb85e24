"""The options of an import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.importing.reshaping.stacking import Stack
from relctx_studies.importing.roles import expected_headers
from relctx_studies.importing.times.parsing import DateOrder


class OffScale(StrEnum):
    """What a value does that is not on the study's scale."""

    REFUSE = auto()
    UNJUDGED = auto()


@dataclass(frozen=True)
class Join:
    """A table whose columns are added to the judgements."""

    source: PathLike | pd.DataFrame
    on: Mapping[str, str] = field(default_factory=dict)
    """The table's key column for each key column of the judgements, if the user has named them."""


@dataclass(frozen=True)
class Options:
    """The options of an import, as `relctx.import_judgements` describes them."""

    columns: Mapping[str, str] = field(default_factory=dict)
    relevant: str | None = None
    date_order: DateOrder | None = None
    skip_bad_rows: bool = False
    joins: Sequence[Join] = ()
    qrels: PathLike | None = None
    mapping: PathLike | None = None
    features: Sequence[str] = ()
    page_features: PathLike | pd.DataFrame | None = None
    unjudged: Sequence[str] = ()
    has_header: bool = True
    stack: Stack | None = None
    scale: str | None = None
    off_scale: OffScale = OffScale.REFUSE
    keep: Sequence[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    rows: str | None = None
    unnest: Sequence[str] = ()
    name_pattern: str | None = None
    queries: PathLike | pd.DataFrame | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        if self.stack and (self.qrels or self.mapping or "relevance" in self.columns):
            raise InputError(
                "--stack gives the grades, as do --qrels, --mapping and --column relevance.\n"
                "Give only one of them."
            )

    @property
    def headers(self) -> set[str]:
        """The headers by which the table of judgements is recognised."""
        stacked = self.stack.columns if self.stack else []
        return expected_headers(self.columns) | {*stacked, "query_id", "corpus_id"}
