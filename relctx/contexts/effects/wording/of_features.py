"""The verdicts on features: which go with the outcome, and whose slopes differ among groups."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from relctx.contexts.effects.features import MISSING
from relctx.contexts.effects.inference.pattern import STRENGTH, WEIGHTS
from relctx.contexts.effects.outcome import RELEVANT, Outcome
from relctx.contexts.effects.wording.scales import RATE, SLOPE, Scale, observed_scale
from relctx.contexts.effects.wording.verdict import (
    ChangeVerdict,
    Verdict,
    against_reference,
    comparison,
    higher_and_lower,
)
from relctx.output.text import capitalised, listed

FINDINGS_SHOWN = 3
ENDS = "Low and high are the feature's outer thirds."
_FEATURES_NAMED = 5


class FeatureVerdict(Verdict):
    """A verdict whose sizes are slopes. It has one finding for each leading feature."""

    @cached_property
    def leaders(self) -> list[pd.DataFrame]:
        """The rows of each leading feature, in the groups' order. The clearest comes first."""
        if not self.is_found:
            return []
        leading = self.slopes[self.slopes["feature"] == self.slopes["finding"]]
        return [rows.sort_index() for _, rows in leading.groupby("feature", sort=False)]

    @property
    def first_leaders(self) -> list[pd.DataFrame]:
        """The leading features that get sentences and rows of tables. The others are only named."""
        return self.leaders[:FINDINGS_SHOWN]

    def pairs_of(self, slopes: pd.DataFrame) -> pd.DataFrame:
        """The contrasts of the feature whose rows these are."""
        return self.contrasts[self.contrasts["feature"] == slopes["feature"].iloc[0]]

    def followers(self, leader: str) -> list[str]:
        """The significant features that cannot be told from a leading one."""
        features = self.slopes["feature"][self.slopes["finding"] == leader].unique()
        return [feature for feature in features if feature != leader]

    @property
    def bound_scale(self) -> Scale:
        return SLOPE

    @property
    def ends_scale(self) -> Scale:
        """The scale of the outcome where a feature is low, and where it is high."""
        scale = observed_scale(self.outcome)
        return replace(scale, decimals=0) if scale == RATE else scale

    def ends(self, row: Any) -> tuple[float, float]:
        """The outcome where the feature of a row of `slopes` is low, and where it is high."""
        column = self.ends_scale.column
        return getattr(row, f"{column}_low"), getattr(row, f"{column}_high")

    @abstractmethod
    def _finding(self, slopes: pd.DataFrame) -> Iterator[str]:
        """The sentences on one leading feature, given its rows."""

    def _findings(self) -> list[str]:
        findings = []
        for slopes in self.first_leaders:
            sentences, leader = list(self._finding(slopes)), slopes["feature"].iloc[0]
            if followers := self.followers(leader):
                names = listed(followers, most=_FEATURES_NAMED)
                sentences.append(f"The effect of {leader} cannot be told from that of {names}.")
            findings.append(" ".join(sentences))
        if others := [self._name(slopes) for slopes in self.leaders[FINDINGS_SHOWN:]]:
            start = "A further finding is" if len(others) == 1 else "Further findings are"
            findings.append(f"{start} on {listed(others, most=_FEATURES_NAMED)}.")
        return findings

    def _name(self, slopes: pd.DataFrame) -> str:
        return self.explain(slopes["feature"].iloc[0], slopes["category"].iloc[0])

    def _with_ends(self, slopes: pd.DataFrame) -> list[Any]:
        """The rows that have judgements at both ends of their feature."""
        return [row for row in slopes.itertuples() if not any(map(pd.isna, self.ends(row)))]

    def _observation(self, row: Any) -> str:
        """As in "pages were judged relevant 79% of the time where x is at least 3, and ..."."""
        low, high = self.ends_scale.values(*self.ends(row))
        is_low, is_high = _conditions(row)
        start = self.ends_scale.observation.format(high)
        return f"{start} where {is_high}, and {low} where {is_low}"

    def _in_brief(self, rows: list[Any]) -> str:
        """How the outcome goes with the first leading feature, in the groups of some rows."""
        slopes = self.leaders[0]
        if not rows:
            return f"The clearest feature is {self._name(slopes)}."
        changes = [
            "from {} to {}".format(*self.ends_scale.values(*self.ends(row)))
            + ("" if row.context == "all" else f" in “{row.group}”")
            for row in rows
        ]
        step = "From other pages to those with" if "=" in rows[0].feature else "From low to high"
        what = "share judged relevant" if not self.outcome.is_column else "mean"
        return f"{step} {self._name(slopes)}, the {what} goes {', and '.join(changes)}."


class AssociationVerdict(FeatureVerdict):
    prominence = 1

    @property
    def definition(self) -> str:
        return f"whether any feature goes with {self.outcome.noun}"

    @property
    def subject(self) -> str:
        return f"features go with {self.outcome.noun}"

    @property
    def measure(self) -> str:
        return "the features"

    @property
    def claim(self) -> str:
        start = "Some features go" if self.is_found else "No feature is shown to go"
        return f"{start} with {self.outcome.noun}"

    @property
    def bound_unit(self) -> str:
        return "a slope"

    def _bound_sentence(self, most: str) -> str:
        return f"Each feature's slope is at most {most} in size."

    def _finding(self, slopes: pd.DataFrame) -> Iterator[str]:
        slope = slopes["slope"].iloc[0]
        direction = self.outcome.up if slope > 0 else self.outcome.down
        verb = "goes" if pd.isna(slope) else f"{direction}s"
        yield self._said_within(f"{self.outcome.subject} {verb} with {self._name(slopes)}.")
        start = "Overall, " if self.within else ""
        yield from (capitalised(f"{start}{self._observation(r)}.") for r in self._with_ends(slopes))

    def _main_finding(self) -> str:
        return self._in_brief(self._with_ends(self.leaders[0])) if self.leaders else ""


class PreferenceVerdict(FeatureVerdict, ChangeVerdict):
    prominence = 5
    method = (
        "In the null model for a difference in slopes, each group had its own intercept, and the "
        "features that clearly mattered had effects that all groups shared and that could bend. "
        "Where slopes differed, the groups were said to favour other pages only if a model with "
        "one index of the features, and a factor for each group, was rejected, or if that index "
        "had opposite signs in two groups."
    )

    @property
    def definition(self) -> str:
        return "whether any feature's slope differs among the groups"

    @property
    def measure(self) -> str:
        return "the slopes"

    @property
    def effect(self) -> str:
        return "a difference in slopes"

    @property
    def changed(self) -> str:
        """Only other weights mean other pages. A noisier group has other slopes too."""
        if self._pattern == WEIGHTS:
            return self.outcome.favoured
        if self._pattern == STRENGTH:
            return f"how strongly the same features go with {self.outcome.noun}"
        names = [slopes["feature"].iloc[0] for slopes in self.leaders]
        verb = "goes" if len(names) == 1 else "go"
        features = listed(names, most=FINDINGS_SHOWN) or "features"
        return f"how {features} {verb} with {self.outcome.noun}"

    @property
    def _pattern(self) -> str | None:
        return self.row.pattern if self.is_found and isinstance(self.row.pattern, str) else None

    @property
    def bound_unit(self) -> str:
        return self.effect

    def _bound_sentence(self, most: str) -> str:
        if self.reference is None:
            return f"Each feature's slopes differ by at most {most}."
        return f"Each slope differs from that in “{self.reference}” by at most {most}."

    def _findings(self) -> list[str]:
        strength = [self._strength()] if self._pattern == STRENGTH else []
        return strength + super()._findings()

    def _main_finding(self) -> str:
        if self._pattern == STRENGTH:
            return self._strength()
        return self._in_brief(self._described(self.leaders[0])) if self.leaders else ""

    def _strength(self) -> str:
        return (
            f"The same features count less in “{self.row.weaker_group}”: {self.row.factor:.2f} "
            f"times as much as in “{self.row.stronger_group}”."
        )

    def _finding(self, slopes: pd.DataFrame) -> Iterator[str]:
        what, pairs = f"the slope of {self._name(slopes)}", self.pairs_of(slopes)
        shown = self._shown(pairs)
        if shown.empty:
            unclear = ", but no single pair of them is shown to differ" if len(slopes) > 2 else ""
            yield f"{capitalised(what)} differs among the groups{unclear}."
        elif self.reference is not None and len(pairs) > 1:
            yield self._said_within(against_reference(what, pairs, SLOPE))
        else:
            contrast = next(shown.itertuples())
            yield self._said_within(f"{capitalised(what)} is {comparison(contrast, SLOPE)}.")
        if described := self._described(slopes):
            yield f"In “{described[0].group}”, {self._observation(described[0])}."
        for row in described[1:]:
            low, high = self.ends_scale.values(*self.ends(row))
            yield f"In “{row.group}”, those figures were {high} and {low}."

    def _described(self, slopes: pd.DataFrame) -> list[Any]:
        """The rows of the pair that differs most clearly, or of the only two groups."""
        rows = {row.group: row for row in self._with_ends(slopes)}
        for contrast in self._shown(self.pairs_of(slopes)).itertuples():
            return [rows[group] for group in higher_and_lower(contrast) if group in rows]
        return list(rows.values()) if len(slopes) == 2 else []


def slope_definition(outcome: Outcome) -> str:
    odds = "log odds" if outcome == RELEVANT else "the log odds of a higher value"
    return (
        f"A slope is the change in {odds} for one standard deviation of a feature's normal scores."
    )


def _conditions(row: Any) -> tuple[str, str]:
    """What it means for a page to be low and high in the feature of a row of `slopes`."""
    name, is_label, label = row.feature.partition("=")
    if label == MISSING:
        return "it has one", f"{name} has no value"
    if is_label:
        return "it is not", f"{name} is {label}"
    return f"it is at most {_number(row.low_up_to)}", f"{name} is at least {_number(row.high_from)}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
