"""The verdicts that compare the groups' outcomes: on rates, trends and interactions."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from relctx.contexts.effects.outcome import GRADE, RELEVANT
from relctx.contexts.effects.term import context_key
from relctx.contexts.effects.wording.scales import Scale
from relctx.contexts.effects.wording.verdict import GROUPS_NAMED, Verdict
from relctx.output.numbers import decimals_for
from relctx.output.text import capitalised, listed
from relctx.output.vocabulary import in_sentence
from relctx_studies.values import parse_numbers

ERROR_COLUMNS = ("std_error", "ci_low", "ci_high")

_FEW_JUDGEMENTS = 30
"""A sentence gives the size of a group that has fewer."""
_PLACE = ", in "


class GroupVerdict(Verdict):
    """A verdict whose sizes are the groups' rates or means."""

    is_along_order: ClassVar[bool] = False
    """Whether the question is asked only of groups that have an order."""

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The contrasts on the outcome's own scale."""
        return self.contrasts[self.contrasts["feature"] == self.scale.column]

    @cached_property
    def values(self) -> pd.DataFrame:
        """Each group's observed `value`, with its interval.

        For a grade, the stored interval is the rate's. That of the mean grade is known only if the
        rows also have columns such as `mean_grade_ci_low`.
        """
        values = self.rates.assign(value=self.rates[self.scale.column].astype(float))
        if self.outcome == GRADE:
            errors = {name: values.get(f"{GRADE.size}_{name}", math.nan) for name in ERROR_COLUMNS}
            return values.assign(**errors)
        return values

    @property
    def difference_name(self) -> str:
        """What the contrasts give, for a table's heading."""
        return self.scale.name + self._in_units

    @property
    def _in_units(self) -> str:
        return f" ({self.scale.unit.strip()})" if self.scale.unit else ""

    @property
    def observed_groups(self) -> list[str]:
        """The groups whose values the sentences give."""
        return list(self.rates["group"]) if len(self.rates) <= GROUPS_NAMED else []

    def _observations(self) -> list[str]:
        """As in "Pages were judged relevant 81.4% of the time for a, and 34.2% for b."."""
        if not self.observed_groups:
            return []
        first, *others = self.values[self.values["group"].isin(self.observed_groups)].itertuples()
        parts = [f"{self.scale.observed(first.value)} {self._sized_place(first)}"]
        parts += (f"{self.scale.value(row.value)} {self._sized_place(row)}" for row in others)
        start = "without that adjustment, " if self._is_adjusted else ""
        return [capitalised(f"{start}{listed(parts)}.")]

    @property
    def _is_adjusted(self) -> bool:
        return bool(self.within)

    def _with_observations(self, comparisons: Iterable[str], unclear: str) -> list[str]:
        """The findings of a significant test. If no comparison is shown, `unclear` says so."""
        sentences = list(comparisons) or [unclear, *self._bound_sentences()]
        return [" ".join(sentences), *self._observations()]

    def _sized_place(self, row: Any) -> str:
        if row.judgements >= _FEW_JUDGEMENTS:
            return self.place(row.group)
        return f"{self.place(row.group)} ({self.vocabulary.counted(row.judgements, 'judgement')})"


class RateVerdict(GroupVerdict):
    prominence = 3
    effect = "a difference between the groups"

    @property
    def definition(self) -> str:
        return f"whether the groups' {self.scale.plural} differ"

    @property
    def subject(self) -> str:
        return f"{self.words.level} depended on {self.context}"

    @property
    def _answer(self) -> str:
        if self._only is None:
            return self.subject
        return self._said_within(f"{self._direction(self._only)} {self._than(self._only)}")

    @property
    def _directions(self) -> str:
        return self._in_brief(self.pairs, self._direction)

    @property
    def estimate(self) -> str:
        if self._only is None:
            return ""
        pair = f"{self.group(self._only.group)} minus {self.group(self._only.versus)}:"
        name = "difference" if self.is_found else pair
        return self.scale.estimate(name, self._only.difference, self._only)

    @cached_property
    def _only(self) -> Any:
        """The contrast of a context that has just one, or else None."""
        known = self.pairs.dropna(subset="difference")
        return next(known.itertuples(), None) if len(self.pairs) == 1 else None

    @property
    def bound_unit(self) -> str:
        return f"a difference in {self.scale.plural}{self._in_units}"

    def _bound_clause(self, most: str) -> str:
        if self.reference is None or self._only is not None:
            return f"the groups' {self.scale.plural} differ by at most {most}"
        reference = f"the reference ({self.group(self.reference)})"
        return f"each group differs from {reference} by at most {most}"

    @property
    def details(self) -> list[str]:
        """Against a reference, a null result also gives each difference with its interval."""
        is_many = self.reference is not None and 1 < len(self.pairs) <= GROUPS_NAMED
        if self.is_found or not is_many:
            return super().details
        differences = [
            f"{self.place(row.group)} ({self.scale.estimate('difference', row.difference, row)})"
            for row in self.described(self.pairs).itertuples()
        ]
        unclear = [f"No difference from it was shown {listed(differences, conjunction='or')}."]
        bound = self._bound_sentences()
        return [*bound, *(unclear if bound and differences else []), *self._observations()]

    @property
    def observed_groups(self) -> list[str]:
        clearest = self.described(self.pairs)[:1] if self.is_found else self.pairs[:0]
        return super().observed_groups or [*clearest["group"], *clearest["versus"]]

    def _findings(self) -> list[str]:
        if self._only is not None:
            return self._observations()
        comparisons = self._comparisons(self.pairs, "difference", self._direction)
        return self._with_observations(comparisons, "No single pair of groups was shown to differ.")

    def _direction(self, contrast: Any) -> str:
        return self.words.more if contrast.difference > 0 else self.words.less

    def _said_within(self, clause: str) -> str:
        if self._is_adjusted and not self.within:
            return f"Where the groups could be compared, {clause}"
        return super()._said_within(clause)

    @cached_property
    def _is_adjusted(self) -> bool:
        """Whether any difference is not simply that of the observed values."""
        observed = self.values.set_index("group")["value"]
        return self.is_found and not all(
            math.isclose(row.difference, observed[row.group] - observed[row.versus], abs_tol=1e-6)
            for row in self.described(self.pairs).itertuples()
        )


class TrendVerdict(GroupVerdict):
    prominence = 4
    effect = "a trend"
    is_along_order = True
    method = (
        "A step of a trend was one unit of a numeric variable, and otherwise one position in the "
        "groups' order."
    )

    @property
    def definition(self) -> str:
        return f"whether {self.words.noun} rises or falls along the groups' order"

    @property
    def subject(self) -> str:
        return f"{self.words.noun} rose or fell with {self.context}"

    @property
    def _answer(self) -> str:
        """The test goes by the order of the values, and a few extreme ones can turn a mean the
        other way. So a mean gives the direction only if its own interval does."""
        change = self._change
        if self.outcome != RELEVANT and not (change.ci_low > 0 or change.ci_high < 0):
            return (
                f"{self.words.noun} changed along {self.context}, but the direction of the change "
                "in its mean is not shown"
            )
        direction = self.words.rose if change.difference > 0 else self.words.fell
        answer = f"{self.words.noun} {direction} with {self.context}"
        if not self.is_numeric:
            answer += f", from “{self.group(change.versus)}” to “{self.group(change.group)}”"
        return self._said_within(answer)

    @property
    def estimate(self) -> str:
        if math.isnan(self._change.difference):
            return ""
        name = f"{self._changed} per {self._step}:"
        return self.difference_scale.estimate(name, self._change.difference, self._change)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The one contrast, which names the last group and the first."""
        return self.contrasts

    def compared(self, contrast: Any) -> str:
        return f"per {self._step}"

    @property
    def difference_name(self) -> str:
        if self.outcome == RELEVANT:
            return f"log odds of being {self.vocabulary.judged_relevant}"
        return self.scale.name

    @property
    def difference_scale(self) -> Scale:
        """A step may be one second or one year, so its change has no usual number of decimals."""
        sizes = self.pairs[["difference", "ci_low", "ci_high"]].to_numpy(float).ravel()
        return replace(self.scale, decimals=max(2, decimals_for(sizes, digits=2)), unit="")

    @property
    def bound_unit(self) -> str:
        return f"a {self._changed} per {self._step}"

    def _bound_clause(self, most: str) -> str:
        changes = "the log odds change" if self.outcome == RELEVANT else "the mean changes"
        return f"{changes} by at most {most} per {self._step}"

    @property
    def observed_groups(self) -> list[str]:
        return [] if self.is_fine else [*self.pairs["versus"], *self.pairs["group"]]

    @property
    def is_fine(self) -> bool:
        """Whether the groups are many and some say little, as with times, or one person's age."""
        values = self.values
        is_small = (values["judgements"] < _FEW_JUDGEMENTS) | self.rates["std_error"].isna()
        return len(values) > GROUPS_NAMED and bool(is_small.any())

    @cached_property
    def over_the_range(self) -> Any:
        """The contrast of a numeric trend from its first group to its last, or else None."""
        if not self.is_numeric or self.pairs["ci_low"].isna().all():
            return None
        numbers = parse_numbers(list(self.rates["group"]))[0]
        steps = float(numbers[self._change.group] - numbers[self._change.versus])
        sizes = {name: steps * self.pairs[name] for name in ("difference", *ERROR_COLUMNS)}
        return next(self.pairs.assign(**sizes).itertuples())

    @property
    def details(self) -> list[str]:
        """A small step can add up, so a null result says what it allows over the whole range."""
        if self.is_found or (whole := self.over_the_range) is None:
            return super().details
        low, high = map(self.difference_scale.number, (whole.ci_low, whole.ci_high))
        allowed = (
            f"Over the whole range, from {whole.versus} to {whole.group}, the interval allows a "
            f"{self._changed} of {low} to {high}."
        )
        return [*self._bound_sentences(), allowed, *self._observations()]

    def _findings(self) -> list[str]:
        return self._observations()

    @property
    def _changed(self) -> str:
        return "change in log odds" if self.outcome == RELEVANT else "change in the mean"

    @property
    def _step(self) -> str:
        return self.vocabulary.unit(self.row.context) if self.is_numeric else "step"

    @cached_property
    def _change(self) -> Any:
        return next(self.pairs.itertuples())

    @cached_property
    def is_numeric(self) -> bool:
        """Whether a step is one unit of the context, and not one position in an order."""
        context = self.row.context
        if ":" in context or context_key(context.split(",")) in self.settings.get("order", {}):
            return False
        return not parse_numbers(list(self.rates["group"]))[1]


class InteractionVerdict(GroupVerdict):
    prominence = 2
    effect = "an interaction"
    method = (
        "An interaction was tested both in log odds and in the outcome's own units, and the "
        "larger p-value counted."
    )

    @property
    def definition(self) -> str:
        return "whether the effect of one context depends on another"

    @property
    def subject(self) -> str:
        first, second = self._contexts
        return f"the effect of {first} on {self.words.noun} depended on {second}"

    @property
    def bound_unit(self) -> str:
        return f"a difference of differences in {self.scale.plural}{self._in_units}"

    def _bound_clause(self, most: str) -> str:
        first, second = self._contexts
        return (
            f"a difference in {self.scale.plural} between two groups of {first} changes with "
            f"{second} by at most {most}"
        )

    def compared(self, contrast: Any) -> str:
        pair, here, there = self._parts(contrast)
        second = self._columns[1]
        places = (self.vocabulary.group(second, name) for name in (here, there))
        return f"{pair}: {' vs. '.join(places)}"

    def _findings(self) -> list[str]:
        def clause(contrast: Any) -> str:
            direction = "higher" if contrast.difference > 0 else "lower"
            pair = self._parts(contrast)[0]
            return f"the difference in {self.scale.plural}, {pair}, was {direction}"

        unclear = f"No single difference in {self.scale.plural} was shown to change."
        return self._with_observations(self._comparisons(self.pairs, "by", clause), unclear)

    def _than(self, contrast: Any) -> str:
        _, *places = self._parts(contrast)
        return " than ".join(self.vocabulary.place(self._columns[1], name) for name in places)

    def _parts(self, contrast: Any) -> tuple[str, str, str]:
        """Split the two sides of a contrast, "a minus b, in x" and "a minus b, in y".

        A group's name may hold the separator too, so the pair is all that both sides begin with.
        """
        pair = contrast.group.rpartition(_PLACE)[0]
        while pair and not contrast.versus.startswith(pair + _PLACE):
            pair = pair.rpartition(_PLACE)[0]
        labels = (self.vocabulary.group(self._columns[0], name) for name in pair.split(" minus "))
        here, there = (
            side.removeprefix(pair + _PLACE) for side in (contrast.group, contrast.versus)
        )
        return " minus ".join(f"“{label}”" for label in labels), here, there

    @property
    def _columns(self) -> list[str]:
        return list(self.row.context.split("*", 1))

    @property
    def _contexts(self) -> list[str]:
        return [in_sentence(self.vocabulary.context(name)) for name in self._columns]
