"""What the protocol finds in a group. Field names are the output's column names."""

from dataclasses import dataclass
from typing import Self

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
class GroupResult:
    gains: list[Gain]
    selection_rates: dict[str, float]

    @classmethod
    def unmodelled(cls, categories: list[str], note: str) -> Self:
        return cls([Gain(category, None, None, [], note) for category in categories], {})
