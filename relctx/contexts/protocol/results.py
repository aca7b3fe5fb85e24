"""What the protocol finds in a group. Field names are the output's column names."""

from dataclasses import dataclass
from typing import Self

from relctx.learning.arrays import Floats, Integers

COMBINED = "combined"


@dataclass(frozen=True)
class HeldOut:
    """The gain of each split's own selection on its test fold, in percentage points."""

    gain: float
    ci_low: float
    ci_high: float
    p_value: float
    p_adjusted: float
    significant: bool
    accuracy: float
    true_positive_rate: float
    true_negative_rate: float
    auc: float


@dataclass(frozen=True)
class ThesisGain:
    """An optimistic gain: the test documents helped to choose the features and the cut-off."""

    thesis_gain: float
    thesis_significant: bool
    thesis_cutoff: int


@dataclass(frozen=True)
class Gain:
    """Both gains of one feature category."""

    category: str
    held_out: HeldOut | None
    thesis: ThesisGain | None
    features: list[str]
    """The features selected in at least half of the splits, the most often selected first."""
    note: str | None
    """Why a gain is missing."""


@dataclass(frozen=True)
class SplitResults:
    """The scores and predictions from which the held-out gains are computed."""

    scores: dict[str, Floats]
    """For each measure, an array with a row for each category and a column for each split."""
    folds: Integers
    """The test fold, with a row for each document and a column for each repeat."""
    probabilities: Floats
    """The held-out probability of being relevant. The axes are category, document and repeat."""


@dataclass(frozen=True)
class GroupResult:
    """All results of one group. `splits` is None if the group could not be modelled."""

    gains: list[Gain]
    selection_rates: dict[str, float]
    detectable_gain: float | None = None
    splits: SplitResults | None = None

    @classmethod
    def unmodelled(cls, categories: list[str], note: str) -> Self:
        return cls([Gain(category, None, None, [], note) for category in categories], {})
