"""What every question's verdict says: its claim, its evidence, and for whom it holds."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from relctx.contexts.effects import notes
from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.inference.note import Note
from relctx.contexts.effects.outcome import Outcome, outcome_named
from relctx.contexts.effects.wording.scales import OutcomeWords, Scale, outcome_words
from relctx.output.numbers import decimals_for, p_text
from relctx.output.text import capitalised, listed
from relctx.output.vocabulary import Vocabulary, in_sentence

GROUPS_NAMED = 6

_IN_THE_SCOPE = ("held_fixed", "compared_within")
_LIMITS = ("nested_in_context", "out_of_reach")


@dataclass(frozen=True)
class Verdict(ABC):
    """One row of the summary in words. Each question has a subclass.

    Its clauses start with a small letter, and a difference has its sign from the tables.
    """

    row: Any
    rates: pd.DataFrame
    """The context's groups, in their order."""
    slopes: pd.DataFrame
    """The rows of the context's significant features, the leaders and the clearest first."""
    all_slopes: pd.DataFrame
    """The rows of all the features that were searched."""
    contrasts: pd.DataFrame
    """The context's rows for this question."""
    settings: Mapping[str, Any]
    """Those of the run."""
    vocabulary: Vocabulary

    prominence: ClassVar[int]
    """The report's summary draws the significant verdict for which this is highest."""
    effect: ClassVar[str]
    """What was looked for, as in "a trend"."""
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
    def _answer(self) -> str:
        """What a significant test shows."""
        return self.subject

    @property
    def _directions(self) -> str:
        """Which of several groups were shown to differ and how, if that answers the question."""
        return ""

    @property
    def estimate(self) -> str:
        """The size and its interval, if the question is about a single one."""
        return ""

    @property
    def difference_scale(self) -> Scale:
        """The scale of the contrasts, and of the row's `bound`."""
        return self.scale

    @property
    @abstractmethod
    def bound_unit(self) -> str:
        """What the row's `bound` limits, as in "a difference in rates"."""

    @abstractmethod
    def _bound_clause(self, most: str) -> str:
        """Say that the effect is no larger than `most`."""

    @abstractmethod
    def _findings(self) -> list[str]:
        """The directions and sizes behind a significant answer, the clearest first."""

    def _observations(self) -> list[str]:
        """What was observed, where the answer is not significant."""
        return []

    def _main_finding(self) -> str:
        """What a summary has room for."""
        return "".join(self._findings()[:1])

    @cached_property
    def outcome(self) -> Outcome:
        return outcome_named(self.row.outcome)

    @cached_property
    def words(self) -> OutcomeWords:
        decimals = max(1, decimals_for(self.rates["mean"].astype(float)))
        is_low_best = bool(self._notes_of(["low_is_best"]))
        return outcome_words(self.outcome, self.vocabulary, decimals, is_low_best=is_low_best)

    @property
    def scale(self) -> Scale:
        return self.words.scale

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
    def context(self) -> str:
        """The context, as a sentence names it."""
        return in_sentence(self.vocabulary.context(self.row.context))

    def group(self, name: str) -> str:
        return self.vocabulary.group(self.row.context, name)

    def place(self, name: str) -> str:
        return self.vocabulary.place(self.row.context, name)

    def compared(self, contrast: Any) -> str:
        """What a row of `contrasts` compares, for a table."""
        return f"{self.group(contrast.group)} vs. {self.group(contrast.versus)}"

    @property
    def claim(self) -> str:
        """The answer, without its evidence and its full stop."""
        if not self.is_tested:
            return f"Whether {self.subject} could not be tested"
        if not self.is_found:
            return f"The data did not show that {self.subject}"
        return self._directions or capitalised(self._answer)

    @property
    def support(self) -> str:
        """The size, if there is a single one, and the adjusted p-value."""
        return "; ".join(filter(None, [self.estimate, self.significance]))

    @property
    def significance(self) -> str:
        """The adjusted p-value. Beside a claim on some of the groups, it is the overall one."""
        is_overall = self.is_found and bool(self._directions)
        return "overall " * is_overall + p_text(self.row.p_adjusted)

    @property
    def units(self) -> str:
        """What the result generalises over, as in "25 queries and 608 hosts"."""
        units = notes.units_in(self.row.generalises_over).items()
        return listed([self.vocabulary.counted(count, unit) for unit, count in units])

    @property
    def scope(self) -> str:
        """As in "912 judgements across 25 queries and 608 hosts, for these 5 topics only"."""
        size = self.vocabulary.counted(self.row.judgements, "judgement")
        parts = [f"{size} across {self.units}"]
        if self._adjusted_for:
            parts.append(f"within levels of {self._adjusted_for}")
        if self.fixed:
            parts.append(f"for {self.fixed} only")
        return ", ".join(parts)

    @property
    def fixed(self) -> str:
        """The units that were held fixed, as in "these 5 topics", or ""."""
        fixed = (note.values for note in self._notes_of(_IN_THE_SCOPE))
        return listed([notes.these_units(**values, vocabulary=self.vocabulary) for values in fixed])

    @property
    def within(self) -> str:
        """What the groups were compared within, as in "topics", or ""."""
        units = (note.values["unit"] for note in self._notes_of(["compared_within"]))
        levels = [f"levels of {self._adjusted_for}"] if self._adjusted_for else []
        return listed([*levels, *map(self.vocabulary.plural, units)])

    @property
    def limits(self) -> list[str]:
        """What the context cannot be told from, and whether the design could reach 5%."""
        return [self._statement(note) for note in self._notes_of(_LIMITS)]

    @property
    def headline(self) -> str:
        """The answer with its evidence, its units and its limits."""
        if not self.is_tested:
            return f"{self.claim}."
        return " ".join([f"{self.claim} ({self.support}; {self.scope}).", *self.limits])

    @property
    def bound(self) -> str:
        """The largest effect that the data leaves possible, with its unit, or ""."""
        is_known = self.is_tested and math.isfinite(self.row.bound)
        return self.difference_scale.at_most(self.row.bound) if is_known else ""

    @property
    def details(self) -> list[str]:
        """Each finding, or else the largest effect that the data leaves possible."""
        if self.is_found:
            return self._findings()
        return [*self._bound_sentences(), *self._observations()] if self.is_tested else []

    @property
    def size(self) -> str:
        """The details in brief."""
        return self._main_finding() if self.is_found else "".join(self._bound_sentences())

    @property
    def sentence(self) -> str:
        """The whole answer in brief: the headline with its size, or else why there is none."""
        rest = [self.size] if self.is_tested else self.caveats(with_advice=False)
        return " ".join([self.headline, *rest]).strip()

    def caveats(self, *, with_advice: bool, with_unsaved: bool = True) -> list[str]:
        """A text for each note that the headline does not state. Advice is for the analyst.

        `with_unsaved` includes the count of judgements whose pages were not saved.
        """
        texts = []
        for note in self._notes:
            if not with_unsaved and note.values.get("what") == "a stored page":
                continue
            statement = "" if note.code in _IN_THE_SCOPE + _LIMITS else self._statement(note)
            texts.append(f"{statement} {notes.advice(note) if with_advice else ''}".strip())
        return list(filter(None, texts))

    def described(self, contrasts: pd.DataFrame) -> pd.DataFrame:
        """The contrasts that sentences give: each with a reference, or else the clearest.

        An only contrast is what the test was about, so it counts even where its interval reaches 0.
        """
        if len(contrasts) == 1 or (self.reference is not None and len(contrasts) <= GROUPS_NAMED):
            return contrasts.dropna(subset="difference")
        significant = clearest_first(contrasts[contrasts["p_adjusted"] <= ALPHA])
        return significant[: 1 if self.reference is None else GROUPS_NAMED]

    def _shown(self, contrasts: pd.DataFrame) -> pd.DataFrame:
        """The described contrasts that are significant."""
        described = self.described(contrasts)
        return described[(described["p_adjusted"] <= ALPHA) | (len(contrasts) == 1)]

    def _in_brief(self, contrasts: pd.DataFrame, clause: Callable[[Any], str]) -> str:
        """As in "The time was lower with a and with b than with c", or "" if none is shown."""
        shown = self._shown(contrasts)
        if len(contrasts) == 1 or shown["versus"].nunique() != 1:
            return ""
        places: dict[str, list[str]] = {}
        for contrast in shown.itertuples():
            places.setdefault(clause(contrast), []).append(self.place(contrast.group))
        versus = self.place(shown["versus"].iloc[0])
        clauses = (f"{start} {listed(alike)} than {versus}" for start, alike in places.items())
        return self._said_within(", and ".join(clauses))

    def _comparisons(
        self, contrasts: pd.DataFrame, name: str, clause: Callable[[Any], str]
    ) -> Iterator[str]:
        """Sentences on some contrasts. `clause` says how a group differs, and `name` in what.

        Where the claim gives the directions, only the sizes remain to be said.
        """

        def evidence(contrast: Any) -> str:
            text = self.difference_scale.estimate(name, contrast.difference, contrast)
            if len(contrasts) > 1 and not math.isnan(contrast.p_adjusted):
                text += f"; {p_text(contrast.p_adjusted)}"
            return f"({text})"

        described, shown = self.described(contrasts), self._shown(contrasts)
        alike: dict[str, list[Any]] = {}
        if self._directions:
            yield f"The {name} was {listed(list(map(self._sized, shown.itertuples())))}."
        else:
            for contrast in shown.itertuples():
                alike.setdefault(clause(contrast), []).append(contrast)
        for start, (first, *others) in alike.items():
            parts = [f"{self._than(first)} {evidence(first)}"]
            parts += (f"{self.place(other.group)} {evidence(other)}" for other in others)
            likewise = f", and likewise {listed(parts[1:])}" if others else ""
            yield self._said_within(f"{start} {parts[0]}{likewise}.")
        rest = described.drop(shown.index).dropna(subset="p_adjusted").itertuples()
        if unclear := [f"{self.place(each.group)} {evidence(each)}" for each in rest]:
            yield f"No such difference was shown {listed(unclear, conjunction='or')}."
        tested = contrasts["p_adjusted"].dropna()
        if len(described) < len(tested) and len(shown):
            yield _among(int((tested <= ALPHA).sum()), len(tested))

    def _sized(self, contrast: Any) -> str:
        """As in "0.30 after reading (95% CI 0.10 to 0.49; p = 0.003)"."""
        scale = self.difference_scale
        size = scale.number(contrast.difference) + scale.unit
        place = "" if self.reference is None else f" {self.place(contrast.group)}"
        interval = "" if math.isnan(contrast.ci_low) else f"95% CI {scale.interval(contrast)}; "
        return f"{size}{place} ({interval}{p_text(contrast.p_adjusted)})"

    def _than(self, contrast: Any) -> str:
        return f"{self.place(contrast.group)} than {self.place(contrast.versus)}"

    def _bound_sentences(self) -> list[str]:
        within = f" and within {self.within}" if self.within else ""
        return [f"At 95% confidence{within}, {self._bound_clause(self.bound)}."] * bool(self.bound)

    def _said_within(self, clause: str) -> str:
        """Make a sentence of a clause on an estimate, with any levels that it compares within."""
        return f"Within {self.within}, {clause}" if self.within else capitalised(clause)

    @property
    def _adjusted_for(self) -> str:
        names = self.row.adjusted_for
        columns = names.split(", ") if isinstance(names, str) else []
        return listed([self.vocabulary.context(name) for name in columns])

    @cached_property
    def _notes(self) -> list[Note]:
        """A report corrects over its own contexts, which can bring 5% within a design's reach."""
        stored = notes.from_json(self.row.notes)
        return [note for note in stored if not (self.is_found and note.code == "out_of_reach")]

    def _notes_of(self, codes: Sequence[str]) -> list[Note]:
        return [note for note in self._notes if note.code in codes]

    def _statement(self, note: Note) -> str:
        values = dict(note.values)
        if "groups" in values:
            values["groups"] = [f"“{self.group(name)}”" for name in values["groups"]]
        if "group" in values:
            values["group"] = f"“{self.group(values['group'])}”"
        text = notes.statement(Note(note.code, values), self._adjusted_for, self.vocabulary)
        if "what" not in values:
            return text
        text = text.replace("of the outcome", f"of {self.words.noun}")
        return text.replace("of the context", f"of {self.context}")


def clearest_first(contrasts: pd.DataFrame) -> pd.DataFrame:
    clarity = (contrasts["difference"] / contrasts["std_error"]).abs()
    ranked = contrasts.assign(clarity=clarity)
    return ranked.sort_values(["p_value", "clarity"], ascending=[True, False], kind="stable")


def _among(significant: int, total: int) -> str:
    """Say how many of the comparisons are significant, after sentences on the clearest."""
    if significant == 1:
        return "No other comparison was significant."
    if significant == total:
        return "Every other comparison was significant too."
    return f"In all, {significant:,} of the {total:,} comparisons were significant."
