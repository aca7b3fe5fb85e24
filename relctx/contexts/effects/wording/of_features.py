"""The verdicts on features: which go with the outcome, and whose slopes differ among groups."""

import math
import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, ClassVar

import pandas as pd

from relctx.contexts.effects.inference.pattern import STRENGTH, WEIGHTS
from relctx.contexts.effects.outcome import RELEVANT, Outcome
from relctx.contexts.effects.wording.scales import SLOPE, Scale, rate_scale
from relctx.contexts.effects.wording.verdict import GROUPS_NAMED, Verdict
from relctx.output.numbers import p_text, short_number
from relctx.output.text import capitalised, listed
from relctx.output.vocabulary import MISSING_LABEL

FINDINGS_SHOWN = 3
ENDS = "Low and high are the feature's outer thirds, or its two values."
FOLLOWERS_NAMED = 3
_FEATURES_NAMED = 5
_UNIT = "log odds per SD"
_GROUPS_AT_THE_ENDS = 4
_DIFFERENCE = "difference in slopes"


class FeatureVerdict(Verdict):
    """A verdict whose sizes are slopes. It has one finding for each leading feature."""

    p_column: ClassVar[str]
    """The column of `slopes` with each feature's adjusted p-value for this question."""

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

    @cached_property
    def only_feature(self) -> str | None:
        """The feature that was tested, unless several were searched."""
        names = self.all_slopes["feature"].unique()
        return str(names[0]) if len(names) == 1 else None

    def closest(self, most: int) -> list[pd.DataFrame]:
        """The rows of the features that came closest to significance."""
        rows = self.all_slopes.dropna(subset="slope")
        raw = "p_value" if self.row.context == "all" else "p_value_differs"
        ranked = rows.assign(size=-rows["slope"].abs()).sort_values([raw, "size", "feature"])
        return [rows[rows["feature"] == name] for name in ranked["feature"].unique()[:most]]

    def pairs_of(self, slopes: pd.DataFrame) -> pd.DataFrame:
        """The contrasts of the feature whose rows these are."""
        return self.contrasts[self.contrasts["feature"] == slopes["feature"].iloc[0]]

    def followers(self, leader: str) -> list[str]:
        """The significant features that cannot be told from a leading one."""
        features = self.slopes["feature"][self.slopes["finding"] == leader].unique()
        return [feature for feature in features if feature != leader]

    @property
    def difference_scale(self) -> Scale:
        return SLOPE

    @property
    def ends_scale(self) -> Scale:
        """The scale of the outcome where a feature is low and high. For a grade it is the rate."""
        if self.outcome.is_column:
            return self.scale
        return replace(rate_scale(self.vocabulary), decimals=0)

    def ends(self, row: Any) -> tuple[float, float]:
        """The outcome where the feature of a row of `slopes` is low, and where it is high."""
        column = self.ends_scale.column
        return getattr(row, f"{column}_low"), getattr(row, f"{column}_high")

    @abstractmethod
    def _finding(self, slopes: pd.DataFrame) -> Iterator[str]:
        """The sentences on one leading feature's slopes, given its rows."""

    def _ends_rows(self, slopes: pd.DataFrame) -> pd.DataFrame:
        """The groups whose outcomes at the feature's ends the sentences give."""
        return slopes

    def _findings(self) -> list[str]:
        findings = []
        for slopes in self.first_leaders:
            sentences = [*self._finding(slopes), *self._at_the_ends(self._ends_rows(slopes))]
            if followers := self.followers(slopes["feature"].iloc[0]):
                names = listed(list(map(self._feature, followers)), most=FOLLOWERS_NAMED)
                sentences.append(
                    f"The role of {self._name(slopes)} cannot be told from that of {names}."
                )
            findings.append(" ".join(sentences))
        if others := [self._name(slopes) for slopes in self.leaders[FINDINGS_SHOWN:]]:
            start = "A further finding was" if len(others) == 1 else "Further findings were"
            findings.append(f"{start} on {listed(others, most=_FEATURES_NAMED)}.")
        return list(filter(None, findings))

    def _main_finding(self) -> str:
        for slopes in self.first_leaders[:1]:
            return " ".join(self._finding(slopes)) or " ".join(self._at_the_ends(slopes))
        return ""

    def _feature(self, feature: str) -> str:
        return self.vocabulary.the_feature(feature)

    def _name(self, slopes: pd.DataFrame) -> str:
        return self._feature(slopes["feature"].iloc[0])

    @property
    def _searched(self) -> str:
        """The feature that was asked about, or "any feature"."""
        named = self.only_feature
        return self._feature(named) if named else "any feature"

    def _at_the_ends(self, slopes: pd.DataFrame) -> Iterator[str]:
        """As in "Pages were judged relevant 79% of the time when x was high, and 40% when ..."."""
        rows = [row for row in slopes.itertuples() if not any(map(pd.isna, self.ends(row)))]
        if not rows:
            return
        (first, *others), scale = rows, self.ends_scale
        (low, high), (if_low, if_high) = self.ends(first), self._conditions(first)
        text = f"{scale.observed(high)} when {if_high}, and {scale.value(low)} when {if_low}"
        if self.row.context != "all":
            text = f"{self.place(first.group)}, {text}"
        elif self.within and slopes is self.leaders[0]:
            text = f"overall, {text}"
        for row in others:
            low, high = self.ends(row)
            text += f"; {self.place(row.group)}, {scale.value(high)} and {scale.value(low)}"
        yield f"{capitalised(text)}."

    def _conditions(self, row: Any) -> tuple[str, str]:
        """What it means to be low and high in the feature of a row of `slopes`."""
        name, is_value, value = row.feature.partition("=")
        feature = self._feature(name)
        if value == MISSING_LABEL:
            return "it had one", f"{feature} had no value"
        if is_value:
            return "it was not", f"{feature} was “{self.vocabulary.group(name, value)}”"
        low, high = short_number(row.low_up_to), short_number(row.high_from)
        if (low, high) != ("0", "1"):
            return f"it was at most {low}", f"{feature} was at least {high}"
        if re.match("(the )?(number|count) of ", feature):
            return "it was 0", f"{feature} was at least 1"
        return "it was low", f"{feature} was high"


class AssociationVerdict(FeatureVerdict):
    prominence = 1
    effect = "a link with a feature"
    p_column = "p_adjusted"

    @property
    def definition(self) -> str:
        return f"whether any feature goes with {self.words.noun}"

    @property
    def subject(self) -> str:
        return f"{self._searched} went with {self.words.noun}"

    @property
    def _answer(self) -> str:
        if self.only_feature:
            return self._said_within(self._direction(self.all_slopes))
        if self._claims_directions:
            alike: dict[str, list[str]] = {}
            for slopes in self.leaders:
                alike.setdefault(self._verb(slopes), []).append(self._name(slopes))
            clauses = (f"{verb} with {listed(names)}" for verb, names in alike.items())
            return self._said_within(f"{self.words.noun} {', and '.join(clauses)}")
        names = listed([self._name(slopes) for slopes in self.leaders], most=FINDINGS_SHOWN)
        return f"{self.words.noun} went with {names or 'some features'}"

    @property
    def _claims_directions(self) -> bool:
        return 0 < len(self.leaders) <= FINDINGS_SHOWN

    @property
    def estimate(self) -> str:
        return self._slope(self.all_slopes) if self.only_feature else ""

    @property
    def bound_unit(self) -> str:
        return "a slope"

    def _bound_clause(self, most: str) -> str:
        slope = "the slope" if self.only_feature else "each feature's slope"
        return f"{slope} is at most {most} {_UNIT} in size"

    def _finding(self, slopes: pd.DataFrame) -> Iterator[str]:
        if self.only_feature:
            return
        [row] = slopes.itertuples()
        if self._claims_directions and not math.isnan(row.ci_low):
            slope = f"The slope of {self._name(slopes)} was {SLOPE.number(row.slope)}"
            yield f"{slope} (95% CI {SLOPE.interval(row)}; {p_text(row.p_adjusted)})."
        else:
            evidence = filter(None, [self._slope(slopes), p_text(row.p_adjusted)])
            clause = f"{self._direction(slopes)} ({'; '.join(evidence)})."
            yield self._said_within(clause) if slopes is self.leaders[0] else capitalised(clause)

    def _direction(self, slopes: pd.DataFrame) -> str:
        return f"{self.words.noun} {self._verb(slopes)} with {self._name(slopes)}"

    def _verb(self, slopes: pd.DataFrame) -> str:
        if pd.isna(slope := slopes["slope"].iloc[0]):
            return "went"
        return self.words.rose if slope > 0 else self.words.fell

    def _slope(self, slopes: pd.DataFrame) -> str:
        [row] = slopes.itertuples()
        return "" if math.isnan(row.slope) else SLOPE.estimate("slope", row.slope, row)


class PreferenceVerdict(FeatureVerdict):
    prominence = 5
    effect = "a difference in slopes"
    p_column = "p_differs"
    method = (
        "In the null model for a difference in slopes, each group had its own intercept, and the "
        "features that clearly mattered had effects, not necessarily linear, that all groups "
        "shared."
    )
    pattern_method = (
        "Where slopes differed, the groups were said to favour other pages only if a model with "
        "one index of the features, and a factor for each group, was rejected, or if that index "
        "had opposite signs in two groups."
    )

    @property
    def definition(self) -> str:
        return "whether any feature's slope differs among the groups"

    @property
    def subject(self) -> str:
        link = f"the link between {self._searched} and {self.words.noun}"
        return f"{link} depended on {self.context}"

    @property
    def _answer(self) -> str:
        """Only other weights mean other pages. A noisier group has other slopes too."""
        if self.pattern == WEIGHTS:
            return f"{self.words.favoured} depended on {self.context}"
        if self.pattern == STRENGTH:
            what = f"how strongly the same features went with {self.words.noun}"
            return f"{what} depended on {self.context}"
        if self._only is not None:
            clause = self._direction(self.all_slopes, self._only)
            return self._said_within(f"{clause} {self._than(self._only)}")
        names = listed([self._name(slopes) for slopes in self.leaders], most=FINDINGS_SHOWN)
        if len(self.leaders) == 1:
            return f"the link between {names} and {self.words.noun} depended on {self.context}"
        return f"how {names or 'features'} went with {self.words.noun} depended on {self.context}"

    @property
    def _directions(self) -> str:
        if not self.only_feature or self.pattern in (WEIGHTS, STRENGTH):
            return ""
        return self._in_brief(self.contrasts, partial(self._direction, self.all_slopes))

    @property
    def estimate(self) -> str:
        if self._only is None:
            return ""
        return SLOPE.estimate(_DIFFERENCE, self._only.difference, self._only)

    @cached_property
    def _only(self) -> Any:
        """The contrast of one feature between two groups, if the claim is about that alone."""
        if not self.only_feature or len(self.contrasts) != 1 or self.pattern in (WEIGHTS, STRENGTH):
            return None
        return next(self.contrasts.dropna(subset="difference").itertuples(), None)

    @property
    def pattern(self) -> str | None:
        return self.row.pattern if self.is_found and isinstance(self.row.pattern, str) else None

    @property
    def bound_unit(self) -> str:
        return self.effect

    def _bound_clause(self, most: str) -> str:
        if self.reference is not None:
            place = self.place(self.reference)
            return f"each slope differs from the one {place} by at most {most} {_UNIT}"
        slopes = "the groups' slopes" if self.only_feature else "each feature's slopes"
        return f"{slopes} differ by at most {most} {_UNIT}"

    def _observations(self) -> list[str]:
        rows = list(self.all_slopes.dropna(subset="slope").itertuples())
        if not self.only_feature or not 0 < len(rows) <= GROUPS_NAMED:
            return []
        slopes = [f"{SLOPE.value(row.slope)} {self.place(row.group)}" for row in rows]
        return [f"The slope was {listed(slopes)}."]

    def _findings(self) -> list[str]:
        strength = [self._strength()] if self.pattern == STRENGTH else []
        return strength + super()._findings()

    def _main_finding(self) -> str:
        return self._strength() if self.pattern == STRENGTH else super()._main_finding()

    def _strength(self) -> str:
        return (
            f"The same features counted less {self.place(self.row.weaker_group)}: "
            f"{self.row.factor:.2f} times as much as {self.place(self.row.stronger_group)}."
        )

    def _finding(self, slopes: pd.DataFrame) -> Iterator[str]:
        if self._only is not None:
            return
        pairs, clause = self.pairs_of(slopes), partial(self._direction, slopes)
        if comparisons := list(self._comparisons(pairs, _DIFFERENCE, clause)):
            yield from comparisons
        else:
            unclear = ", but no single pair of them was shown to differ" if len(slopes) > 2 else ""
            yield f"The slope of {self._name(slopes)} differed among the groups{unclear}."

    def _direction(self, slopes: pd.DataFrame, contrast: Any) -> str:
        """A higher slope is a stronger link only if the two slopes do not clearly oppose."""
        both = slopes[slopes["group"].isin([contrast.group, contrast.versus])]
        feature, is_higher = self._name(slopes), contrast.difference > 0
        if both["slope"].mean() > 0 and (both["ci_high"] > 0).all():
            verb, is_stronger = self.words.rose, is_higher
        elif both["slope"].mean() < 0 and (both["ci_low"] < 0).all():
            verb, is_stronger = self.words.fell, not is_higher
        else:
            return f"the slope of {feature} was {'higher' if is_higher else 'lower'}"
        steeply = f"{'more' if is_stronger else 'less'} steeply"
        return f"{self.words.noun} {verb} with {feature} {steeply}"

    def _ends_rows(self, slopes: pd.DataFrame) -> pd.DataFrame:
        if len(slopes) <= _GROUPS_AT_THE_ENDS:
            return slopes
        clearest = self.described(self.pairs_of(slopes))[:1]
        return slopes[slopes["group"].isin([*clearest["group"], *clearest["versus"]])]


def slope_definition(outcome: Outcome) -> str:
    odds = "log odds" if outcome == RELEVANT else "the log odds of a higher value"
    return (
        f"A slope is the change in {odds} for one standard deviation of a feature's normal scores."
    )
