"""The verdicts that compare the groups' outcomes: on rates, trends and interactions."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.outcome import RELEVANT
from relctx.contexts.effects.term import context_key
from relctx.contexts.effects.wording.scales import Scale
from relctx.contexts.effects.wording.verdict import (
    GROUPS_NAMED,
    ChangeVerdict,
    Verdict,
    against_reference,
    comparison,
    higher_and_lower,
)
from relctx.output.numbers import p_text
from relctx.output.text import capitalised, column_in_words, counted, uncapitalised
from relctx_studies.values import parse_numbers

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

    def _observed(self, *groups: str) -> list[float]:
        return list(self.rates.set_index("group")[self.scale.column][list(groups)])

    def _observation(self, first: str, second: str) -> str:
        """As in "pages were judged relevant 81.4% of the time in “a”, and 34.2% in “b”"."""
        values = self.scale.values(*self._observed(first, second))
        sizes = self.rates.set_index("group")["judgements"]
        places = [
            f"in “{group}”"
            + (f" ({counted(sizes[group], 'judgement')})" if sizes[group] < _FEW_JUDGEMENTS else "")
            for group in (first, second)
        ]
        start = self.scale.observation.format(values[0])
        return f"{start} {places[0]}, and {values[1]} {places[1]}"

    def _allowing_for_design(self, sentence: str) -> str:
        """Mark a difference that is not simply that of the observed values."""
        if self.within:
            return self._said_within(sentence)
        return f"Where the groups can be compared, {uncapitalised(sentence)}"


class RateVerdict(GroupVerdict, ChangeVerdict):
    prominence = 3

    @property
    def definition(self) -> str:
        return f"whether the groups' {self.scale.plural} differ"

    @property
    def measure(self) -> str:
        return f"the {self.scale.name}"

    @property
    def effect(self) -> str:
        return f"a difference in {self.scale.plural}"

    @property
    def changed(self) -> str:
        return self.outcome.level

    @property
    def bound_unit(self) -> str:
        return self.effect

    def _bound_sentence(self, most: str) -> str:
        if self.reference is None:
            return f"The groups' {self.scale.plural} differ by at most {most}."
        return (
            f"Each group's {self.scale.name} differs from that of “{self.reference}” by at most "
            f"{most}."
        )

    def _findings(self) -> list[str]:
        shown = self._shown(self.pairs)
        if shown.empty:
            unclear = f"No single difference between two groups' {self.scale.plural} is shown."
            return [" ".join([unclear, *self._bound_sentences()])]
        if self._has_many_against_reference:
            if len(self.pairs) > GROUPS_NAMED:
                return [self._against_reference()]
            return [self._one_against_reference(row) for row in self.pairs.itertuples()]
        findings = [self._difference(next(shown.itertuples()))]
        if len(self.pairs) > 1:
            findings.append(_among(len(shown), len(self.pairs), "pairs of groups"))
        return findings

    def _main_finding(self) -> str:
        if self._has_many_against_reference and len(self._shown(self.pairs)):
            return self._against_reference()
        return super()._main_finding()

    @property
    def _has_many_against_reference(self) -> bool:
        return self.reference is not None and len(self.pairs) > 1

    def _difference(self, contrast: Any) -> str:
        higher, lower = higher_and_lower(contrast)
        size, interval = self.scale.difference(contrast)
        observation = self._observation(higher, lower)
        if self._is_as_observed(contrast):
            return f"{capitalised(observation)}: a difference of {size} ({interval})."
        estimate = f"{self.measure} is {comparison(contrast, self.scale)}."
        return f"{self._allowing_for_design(estimate)} Without that adjustment, {observation}."

    def _against_reference(self) -> str:
        sentence = against_reference(self.measure, self.pairs, self.scale)
        if all(map(self._is_as_observed, self.pairs.itertuples())):
            return sentence
        return self._allowing_for_design(sentence)

    def _one_against_reference(self, contrast: Any) -> str:
        if math.isnan(contrast.p_adjusted):
            return f"“{contrast.group}” could not be compared with “{contrast.versus}”."
        evidence = p_text(contrast.p_adjusted)
        if contrast.p_adjusted > ALPHA:
            most = self.scale.at_most(max(-contrast.ci_low, contrast.ci_high))
            return (
                f"“{contrast.group}” is not shown to differ from “{contrast.versus}” ({evidence}). "
                f"Their {self.scale.plural} differ by at most {most}."
            )
        size, interval = self.scale.difference(contrast)
        direction = self.scale.higher if contrast.difference > 0 else self.scale.lower
        sentence = (
            f"In “{contrast.group}”, {self.measure} is {size} "
            f"{direction} than in “{contrast.versus}” "
            f"({interval}, {evidence})."
        )
        return sentence if self._is_as_observed(contrast) else self._allowing_for_design(sentence)

    def _is_as_observed(self, contrast: Any) -> bool:
        group, versus = self._observed(contrast.group, contrast.versus)
        return math.isclose(contrast.difference, group - versus, rel_tol=1e-6, abs_tol=1e-9)


class TrendVerdict(GroupVerdict):
    prominence = 4
    is_along_order = True
    method = (
        "A step of a trend was one unit of a numeric context, and otherwise one position in the "
        "groups' order."
    )

    @property
    def definition(self) -> str:
        return f"whether {self.outcome.noun} rises or falls along the groups' order"

    @property
    def subject(self) -> str:
        return f"{self.outcome.noun} rises or falls with {self._context}"

    @property
    def measure(self) -> str:
        return "the trend"

    @property
    def effect(self) -> str:
        return "a trend"

    @property
    def claim(self) -> str:
        if not self.is_found:
            return f"{self.outcome.subject} is not shown to rise or fall with {self._context}"
        if not self._direction:
            return f"There is a trend in {self.outcome.noun} along {self._context}"
        claim = f"{self.outcome.subject} {self._direction} with {self._context}"
        if self._is_numeric:
            return claim
        return f"{claim}, from “{self._change.versus}” to “{self._change.group}”"

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The one contrast, which names the last group and the first."""
        return self.contrasts

    @property
    def bound_scale(self) -> Scale:
        """A step may be one second or one year, so its change has no usual number of decimals."""
        return replace(self.scale, decimals=None, unit="")

    @property
    def bound_unit(self) -> str:
        changed = "log odds" if self.outcome == RELEVANT else f"the {self.scale.name}"
        return f"one step's change in {changed}"

    def _bound_sentence(self, most: str) -> str:
        return f"{self._for_one_step('change')} by at most {most}."

    def _findings(self) -> list[str]:
        change = self._change
        if self._direction:
            size, interval = self.bound_scale.difference(change)
            verb = self._direction.removesuffix("s")
            step = self._said_within(f"{self._for_one_step(verb)} by {size} ({interval}).")
        else:
            unclear = f"The direction of the change in the {self.scale.name} is not shown."
            step = " ".join([unclear, *self._bound_sentences()])
        sizes = self.rates.set_index("group")["judgements"][[change.versus, change.group]]
        if sizes.min() < _FEW_JUDGEMENTS and len(self.rates) > GROUPS_NAMED:
            return [step]  # The ends of a fine scale, such as a time, are a few odd judgements.
        observation = self._observation(change.versus, change.group)
        if self.within:
            return [f"{step} Without that adjustment, {observation}."]
        return [f"{step} {capitalised(observation)}."]

    def _for_one_step(self, verb: str) -> str:
        step = f"For each unit of {self._context}"
        if not self._is_numeric:
            step = "From each group to the next"
        if self.outcome == RELEVANT:
            return f"{step}, the log odds of relevance {verb}"
        return f"{step}, the {self.scale.name} {verb}s"

    @cached_property
    def _change(self) -> Any:
        return next(self.pairs.itertuples())

    @property
    def _direction(self) -> str:
        """The test goes by the order of the values, and a few extreme ones can turn a mean the
        other way. So a mean gives the direction only if its own interval does."""
        change = self._change
        if self.outcome != RELEVANT and not (change.ci_low > 0 or change.ci_high < 0):
            return ""
        return f"{self.outcome.up if change.difference > 0 else self.outcome.down}s"

    @property
    def _context(self) -> str:
        return column_in_words(self.row.context)

    @cached_property
    def _is_numeric(self) -> bool:
        """Whether a step is one unit of the context, and not one position in an order."""
        context = self.row.context
        if ":" in context or context_key(context.split(",")) in self.settings.get("order", {}):
            return False
        return not parse_numbers(list(self.rates["group"]))[1]


class InteractionVerdict(GroupVerdict):
    prominence = 2
    method = (
        "An interaction was tested both in log odds and in the outcome's own units, and the "
        "larger p-value counted."
    )

    @property
    def definition(self) -> str:
        return "whether the effect of one context depends on another"

    @property
    def subject(self) -> str:
        return self._dependence("depends")

    @property
    def measure(self) -> str:
        return "the interaction"

    @property
    def claim(self) -> str:
        verb = "depends" if self.is_found else "is not shown to depend"
        return capitalised(self._dependence(verb))

    def _dependence(self, verb: str) -> str:
        first, second = self._contexts
        return f"the effect of {first} on {self.outcome.noun} {verb} on {second}"

    @property
    def bound_unit(self) -> str:
        return f"a difference of differences in {self.scale.plural}"

    def _bound_sentence(self, most: str) -> str:
        first, second = self._contexts
        return (
            f"A difference in {self.scale.plural} between two groups of {first} changes with "
            f"{second} by at most {most}."
        )

    def _findings(self) -> list[str]:
        shown = self._shown(self.pairs)
        if shown.empty:
            unclear = f"No single difference in {self.scale.plural} is shown to change."
            return [" ".join([unclear, *self._bound_sentences()])]
        contrast = next(shown.itertuples())
        pair, higher, lower = _pair_and_places(*higher_and_lower(contrast))
        size, interval = self.scale.difference(contrast)
        finding = (
            f"The difference in {self.scale.plural}, “{pair}”, is {size} higher where "
            f"{self._contexts[1]} is “{higher}” than where it is “{lower}” ({interval})."
        )
        findings = [self._said_within(finding)]
        if len(self.pairs) > 1:
            findings.append(_among(len(shown), len(self.pairs), "such comparisons"))
        return findings

    @property
    def _contexts(self) -> list[str]:
        return [column_in_words(name) for name in self.row.context.split("*", 1)]


def _among(shown: int, total: int, comparisons: str) -> str:
    """Say how many of the comparisons are significant, after a sentence on one of them."""
    if shown == 1:
        return f"Of the {total:,} {comparisons}, only this one shows a difference."
    some = f"{shown:,} of the {total:,}"
    if shown == total:
        some = "Both" if total == 2 else f"All {total:,}"
    return f"{some} {comparisons} show a difference."


def _pair_and_places(first: str, second: str) -> tuple[str, str, str]:
    """Split the two sides of an interaction's contrast, "a minus b, in x" and "a minus b, in y".

    A group's name may hold the separator too, so the pair is all that both sides begin with.
    """
    pair = first.rpartition(_PLACE)[0]
    while pair and not second.startswith(pair + _PLACE):
        pair = pair.rpartition(_PLACE)[0]
    return pair, first.removeprefix(pair + _PLACE), second.removeprefix(pair + _PLACE)
