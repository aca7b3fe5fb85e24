"""What every question's verdict says: its claim, its evidence, and for whom it holds."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from relctx.contexts.effects import notes
from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.inference.note import Note
from relctx.contexts.effects.outcome import LOW_IS_BEST, Outcome, outcome_named
from relctx.contexts.effects.wording.scales import Scale, tested_scale
from relctx.output.numbers import p_text
from relctx.output.text import capitalised, column_in_words, listed, uncapitalised

GROUPS_NAMED = 6

_IN_THE_SCOPE = ("held_fixed", "compared_within")
_LIMITS = ("nested_in_context", "out_of_reach")


@dataclass(frozen=True)
class Verdict(ABC):
    """One row of the summary in words. Each question has a subclass."""

    row: Any
    rates: pd.DataFrame
    """The context's groups, in their order."""
    slopes: pd.DataFrame
    """The rows of the context's significant features, the leaders and the clearest first."""
    contrasts: pd.DataFrame
    """The context's rows for this question."""
    settings: Mapping[str, Any]
    """Those of the run."""
    explain: Callable[[str, str], str]
    """Names a feature, given its name and its category."""

    prominence: ClassVar[int]
    """The report's summary draws the significant verdict for which this is highest."""
    method: ClassVar[str] = ""
    """What a paper's methods say about this question alone."""

    @property
    @abstractmethod
    def definition(self) -> str:
        """What the question asks of any context, as in "whether the groups' rates differ"."""

    @property
    @abstractmethod
    def subject(self) -> str:
        """What the question asks of this context. It follows "whether"."""

    @property
    @abstractmethod
    def measure(self) -> str:
        """What is tested, as in "the rate"."""

    @property
    @abstractmethod
    def claim(self) -> str:
        """The answer, without its evidence and its full stop."""

    @property
    def short_claim(self) -> str:
        """The answer, for a place that names the context already."""
        return self.claim

    @property
    def effect(self) -> str:
        """What was looked for, as in "a trend", if the summary may list it with others."""
        return ""

    @property
    def bound_scale(self) -> Scale:
        """The scale of the row's `bound`."""
        return self.scale

    @property
    @abstractmethod
    def bound_unit(self) -> str:
        """What the row's `bound` limits, as in "a difference in rates"."""

    @abstractmethod
    def _bound_sentence(self, most: str) -> str:
        """Say that the effect is no larger than `most`."""

    @abstractmethod
    def _findings(self) -> list[str]:
        """The directions and sizes behind a significant answer, the clearest first."""

    def _main_finding(self) -> str:
        """What the summary has room for."""
        return "".join(self._findings()[:1])

    @cached_property
    def outcome(self) -> Outcome:
        return LOW_IS_BEST if self._notes_of(["low_is_best"]) else outcome_named(self.row.outcome)

    @property
    def scale(self) -> Scale:
        return tested_scale(self.outcome)

    @property
    def is_tested(self) -> bool:
        return not math.isnan(self.row.p_value)

    @property
    def is_found(self) -> bool:
        return bool(self.row.significant)

    @property
    def reference(self) -> str | None:
        return self.row.reference if isinstance(self.row.reference, str) else None

    @property
    def headline(self) -> str:
        """The answer with its evidence, its units and its limits."""
        if not self.is_tested:
            return f"Whether {self.subject} could not be tested."
        return " ".join([f"{self.claim} ({self.p_text}, {self.scope}).", *self.limits])

    @property
    def p_text(self) -> str:
        return p_text(self.row.p_adjusted)

    @property
    def scope(self) -> str:
        """As in "across 25 queries and 608 hosts, for these 5 topics only"."""
        parts = [f"across {self.row.generalises_over}"]
        if isinstance(self.row.adjusted_for, str):
            parts.append(f"within levels of {self.row.adjusted_for}")
        if fixed := [notes.these_units(**note.values) for note in self._notes_of(_IN_THE_SCOPE)]:
            parts.append(f"for {listed(fixed)} only")
        return ", ".join(parts)

    @property
    def within(self) -> str:
        """What the groups were compared within, as in "topics", or ""."""
        names = [notes.plural(note.values["unit"]) for note in self._notes_of(["compared_within"])]
        if isinstance(self.row.adjusted_for, str):
            names.insert(0, f"levels of {self.row.adjusted_for}")
        return listed(names)

    @property
    def limits(self) -> list[str]:
        """What the context cannot be told from, and whether the design could reach 5%."""
        return [self._statement(note) for note in self._notes_of(_LIMITS)]

    @property
    def bound(self) -> str:
        """The largest effect that the data leaves possible, with its unit, or ""."""
        is_known = self.is_tested and math.isfinite(self.row.bound)
        return self.bound_scale.at_most(self.row.bound) if is_known else ""

    @property
    def details(self) -> list[str]:
        """Each finding, or else the largest effect that the data leaves possible."""
        return self._findings() if self.is_found else self._bound_sentences()

    @property
    def size(self) -> str:
        """The details in brief."""
        return self._main_finding() if self.is_found else "".join(self._bound_sentences())

    def caveats(self, *, with_advice: bool) -> list[str]:
        """A text for each note that the headline does not state. Advice is for the analyst."""
        texts = []
        for note in self._notes:
            statement = "" if note.code in _IN_THE_SCOPE + _LIMITS else self._statement(note)
            texts.append(f"{statement} {notes.advice(note) if with_advice else ''}".strip())
        return list(filter(None, texts))

    def _shown(self, contrasts: pd.DataFrame) -> pd.DataFrame:
        """The contrasts that bear out a significant test, the clearest first.

        Those are the ones that are significant themselves. An only contrast is what the test was
        about, so it is given even where its interval reaches 0.
        """
        if len(contrasts) == 1:
            return contrasts.dropna(subset="difference")
        shown = contrasts[contrasts["p_adjusted"] <= ALPHA]
        ranked = shown.assign(minus_t=-(shown["difference"] / shown["std_error"]).abs())
        return ranked.sort_values(["p_value", "minus_t"])

    def _bound_sentences(self) -> list[str]:
        return [self._said_within(self._bound_sentence(self.bound))] if self.bound else []

    def _said_within(self, sentence: str) -> str:
        """Begin the sentence on an estimate with any levels that it compares within."""
        return f"Within {self.within}, {uncapitalised(sentence)}" if self.within else sentence

    @cached_property
    def _notes(self) -> list[Note]:
        """A report corrects over its own contexts, which can bring 5% within a design's reach."""
        stored = notes.from_json(self.row.notes)
        return [note for note in stored if not (self.is_found and note.code == "out_of_reach")]

    def _notes_of(self, codes: Sequence[str]) -> list[Note]:
        return [note for note in self._notes if note.code in codes]

    def _statement(self, note: Note) -> str:
        adjusted_for = self.row.adjusted_for
        return notes.statement(note, adjusted_for if isinstance(adjusted_for, str) else None)


class ChangeVerdict(Verdict):
    """A verdict of the form "The context phase changes ..."."""

    @property
    @abstractmethod
    def changed(self) -> str:
        """What the context changes, or is not shown to."""

    @property
    def subject(self) -> str:
        return f"{self._context} changes {self.changed}"

    @property
    def claim(self) -> str:
        return f"{capitalised(self._context)} {self._predicate}"

    @property
    def short_claim(self) -> str:
        return capitalised(self._predicate)

    @property
    def _context(self) -> str:
        name = self.row.context
        return column_in_words(name) if name.isdecimal() else f"the context {name}"

    @property
    def _predicate(self) -> str:
        return f"{'changes' if self.is_found else 'is not shown to change'} {self.changed}"


def higher_and_lower(contrast: Any) -> tuple[str, str]:
    """The two sides of a row of `contrasts`, the higher one first."""
    if contrast.difference < 0:
        return contrast.versus, contrast.group
    return contrast.group, contrast.versus


def comparison(contrast: Any, scale: Scale) -> str:
    """As in "0.33 higher in “a” than in “b” (95% interval 0.14 to 0.52)"."""
    higher, lower = higher_and_lower(contrast)
    size, interval = scale.difference(contrast)
    return f"{size} {scale.higher} in “{higher}” than in “{lower}” ({interval})"


def against_reference(what: str, contrasts: pd.DataFrame, scale: Scale) -> str:
    """Say in which groups `what` is shown to be higher or lower than in the reference."""
    shown = contrasts[contrasts["p_adjusted"] <= ALPHA]
    directions = []
    for direction, sign in ((scale.higher, 1), (scale.lower, -1)):
        rows = shown[sign * shown["difference"] > 0].itertuples()
        if groups := [f"“{row.group}” (by {scale.difference(row)[0]})" for row in rows]:
            directions.append(f"{direction} in {listed(groups, most=GROUPS_NAMED)}")
    reference = contrasts["versus"].iloc[0]
    if not directions:
        return f"In no single group is {what} shown to differ from that in “{reference}”."
    sentence = f"Compared with “{reference}”, {what} is {', and '.join(directions)}."
    if others := [f"“{group}”" for group in contrasts["group"].drop(shown.index)]:
        sentence += f" No difference is shown for {listed(others, most=GROUPS_NAMED)}."
    return sentence
