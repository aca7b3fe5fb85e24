"""The stored rows of one audit, with the names by which a reader knows its judges."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from relctx.contexts.judges.coefficients import KAPPA
from relctx.output.numbers import number_text, p_text
from relctx.output.text import listed
from relctx.output.vocabulary import Vocabulary

_JUDGES_NAMED = 3


@dataclass(frozen=True)
class Audit:
    """The four tables for one context of one study."""

    agreement: pd.DataFrame
    bias: pd.DataFrame
    systems: pd.DataFrame
    confusion: pd.DataFrame
    reference_context: str
    vocabulary: Vocabulary

    @property
    def study(self) -> str:
        return str(self.agreement["study"].iloc[0])

    @property
    def context(self) -> str:
        return str(self.agreement["context"].iloc[0])

    @property
    def reference(self) -> str:
        return self.vocabulary.group(self.reference_context, self.agreement["reference"].iloc[0])

    @cached_property
    def judges(self) -> list[str]:
        """The judges, from the highest kappa down."""
        rows = self.measured(KAPPA).sort_values("estimate", ascending=False, kind="stable")
        return list(rows.index)

    def measured(self, measure: str) -> pd.DataFrame:
        """The judges' rows for one measure of agreement, indexed by judge."""
        rows = self.agreement
        return rows[(rows["measure"] == measure) & ~rows["ceiling"]].set_index("judge")

    @property
    def ceiling(self) -> pd.DataFrame:
        """The agreement among the reference's people, indexed by measure."""
        rows = self.agreement
        return rows[rows["ceiling"] & rows["estimate"].notna()].set_index("measure")

    def label(self, judge: str) -> str:
        """A judge's label. Where judges are participants, the reference's context may give it."""
        label = self.vocabulary.group(self.context, judge)
        return label if label != judge else self.vocabulary.group(self.reference_context, judge)

    def name(self, judge: str) -> str:
        """A judge in a sentence, where a crossed one reads as in "gpt-4o (basic)"."""
        first, is_crossed, rest = self.label(judge).partition(", ")
        return f"{first} ({rest})" if is_crossed and "," in self.context else self.label(judge)

    def some(self, judges: Iterable[str]) -> str:
        """A few judges by name, or else their number, as in "22 of the 27 judges"."""
        chosen = set(judges)
        if len(chosen) == len(self.judges) > 2:
            return f"all {len(chosen)} judges"
        if len(chosen) > _JUDGES_NAMED:
            return f"{len(chosen)} of the {len(self.judges)} judges"
        return listed([self.name(judge) for judge in self.judges if judge in chosen])


def audits_of(
    tables: Mapping[str, pd.DataFrame], settings: Mapping[str, Any], vocabulary: Vocabulary
) -> Iterator[Audit]:
    """Split the tables of one run by study."""
    [reference_context] = settings["reference"]
    for study in tables["agreement"]["study"].unique():
        of_study = {name: rows[rows["study"] == study] for name, rows in tables.items()}
        yield Audit(**of_study, reference_context=reference_context, vocabulary=vocabulary)


def with_interval(row: Any, decimals: int = 2) -> str:
    """As in "0.50, 95% CI 0.41 to 0.59"."""
    value, low, high = (
        number_text(row[name], decimals) for name in ("estimate", "ci_low", "ci_high")
    )
    return value if pd.isna(row["ci_low"]) else f"{value}, 95% CI {low} to {high}"


def in_prose(row: Any, decimals: int = 2, unit: str = "", also: str = "") -> str:
    """As in "0.50 (95% CI 0.41 to 0.59; 53 topics)"."""
    value, _, interval = with_interval(row, decimals).partition(", ")
    brackets = "; ".join(filter(None, [interval, also]))
    return f"{value}{unit} ({brackets})" if brackets else f"{value}{unit}"


def largest_p(p_values: pd.Series) -> str:
    """As in "p = 0.020", "largest p = 0.038" or "all p < 0.001"."""
    text = p_text(p_values.max())
    return text if len(p_values) == 1 else f"{'all' if '<' in text else 'largest'} {text}"


def span(values: pd.Series, decimals: int = 2) -> str:
    """As in "0.23 to 0.36", or one number if the two ends read the same."""
    ends = (number_text(value, decimals) for value in (values.min(), values.max()))
    return " to ".join(dict.fromkeys(ends))
