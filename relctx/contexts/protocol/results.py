"""What the protocol finds in a group. Field names are the output's column names."""

from dataclasses import dataclass
from typing import Self

from relctx.learning.arrays import Floats, Integers

COMBINED = "combined"


@dataclass(frozen=True)
class HeldOut:
    """Each split's own selection, tested on its own test fold. Gains are percentage points."""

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
    """Optimistic: the test documents helped to choose the features and the cut-off."""

    thesis_gain: float
    thesis_significant: bool
    thesis_cutoff: int


@dataclass(frozen=True)
class Gain:
    category: str
    held_out: HeldOut | None
    thesis: ThesisGain | None
    features: list[str]
    """Those selected in at least half of the splits, the most often selected first."""
    note: str | None
    """Why a gain is missing."""


@dataclass(frozen=True)
class SplitResults:
    """What the held-out gains are made of."""

    scores: dict[str, Floats]
    """For each measure, by category and split."""
    folds: Integers
    """By document and repeat."""
    probabilities: Floats
    """Of being relevant, out of fold: by category, document and repeat."""


@dataclass(frozen=True)
class GroupResult:
    gains: list[Gain]
    selection_rates: dict[str, float]
    detectable_gain: float | None = None
    splits: SplitResults | None = None

    @classmethod
    def unmodelled(cls, categories: list[str], note: str) -> Self:
        return cls([Gain(category, None, None, [], note) for category in categories], {})
