"""An outcome in a study's own words, and the scales on which its sizes are given."""

import math
from dataclasses import dataclass
from typing import Any

from relctx.contexts.effects.outcome import GRADE, RELEVANT, Outcome
from relctx.output.numbers import number_text, rounded_up
from relctx.output.vocabulary import Vocabulary


@dataclass(frozen=True)
class Scale:
    column: str
    """The column of `rates`, and the feature of `contrasts`, that holds the sizes."""
    name: str
    """As in "mean grade" or "% relevant". It labels an axis or a column."""
    plural: str
    """As in "the groups' rates"."""
    decimals: int = 2
    observation: tuple[str, str] = ("", "")
    """The words before and after an observed value."""
    sign: str = ""
    """What follows a value."""
    unit: str = ""
    """What follows a difference."""

    def number(self, value: float) -> str:
        return number_text(value, self.decimals)

    def value(self, value: float) -> str:
        """As in "81.4%"."""
        return f"{self.number(value)}{self.sign}"

    def observed(self, value: float) -> str:
        """As in "pages were judged relevant 81.4% of the time"."""
        return self.value(value).join(self.observation)

    def at_most(self, bound: float) -> str:
        """A bound with its unit, as in "6.1 percentage points"."""
        return f"{rounded_up(bound)}{self.unit}"

    def estimate(self, name: str, value: float, row: Any) -> str:
        """As in "difference 0.29, 95% CI 0.11 to 0.47". The interval is that of `row`."""
        text = f"{name} {self.number(value)}{self.unit}"
        return text if math.isnan(row.ci_low) else f"{text}, 95% CI {self.interval(row)}"

    def cell(self, value: float, row: Any) -> str:
        """The same for a table, as in "0.29 (0.11 to 0.47)"."""
        if math.isnan(value) or math.isnan(row.ci_low):
            return self.number(value)
        return f"{self.number(value)} ({self.interval(row)})"

    def interval(self, row: Any) -> str:
        return f"{self.number(row.ci_low)} to {self.number(row.ci_high)}"


SLOPE = Scale("slope", "slope", "slopes", observation=("the slope was ", ""))


def rate_scale(vocabulary: Vocabulary) -> Scale:
    return Scale(
        RELEVANT.size,
        f"% {vocabulary.judged_relevant}",
        "rates",
        decimals=1,
        observation=(f"{_were_relevant(vocabulary)} ", " of the time"),
        sign="%",
        unit=" percentage points",
    )


@dataclass(frozen=True)
class OutcomeWords:
    scale: Scale
    """That of the groups' values and differences."""
    noun: str
    """As in "some features went with relevance"."""
    level: str
    """What the question `rate` asks about, as in "the share of pages judged relevant"."""
    favoured: str
    """What differs if groups are shown to weigh the features differently."""
    more: str
    """A clause that a group with a larger value completes. Likewise `less`."""
    less: str
    rose: str = "rose"
    """What the outcome did when its value grew. Likewise `fell`."""
    fell: str = "fell"


def outcome_words(
    outcome: Outcome, vocabulary: Vocabulary, decimals: int, *, is_low_best: bool
) -> OutcomeWords:
    """`decimals` are those of a column's means. Sizes always stay in the study's own numbers."""
    pages = vocabulary.plural("page")
    if outcome == RELEVANT:
        were = _were_relevant(vocabulary)
        share = f"the share of {pages} {vocabulary.judged_relevant}"
        sentences = share, f"which {were}", f"{were} more often", f"{were} less often"
        return OutcomeWords(rate_scale(vocabulary), vocabulary.relevance, *sentences)
    label = vocabulary.label(outcome.name).removeprefix("the ")
    noun = vocabulary.outcome(outcome.name)
    mean = f"the mean {label} was "
    decimals = 2 if outcome == GRADE else decimals
    scale = Scale(outcome.size, f"mean {label}", "means", decimals, (mean, ""))
    if is_low_best:
        favoured = f"which {pages} got a good {label}"
        comparisons = f"{mean}worse", f"{mean}better", "worsened", "improved"
        return OutcomeWords(scale, noun, noun, favoured, *comparisons)
    favoured = f"which {pages} scored high on {noun}"
    return OutcomeWords(scale, noun, noun, favoured, f"{mean}higher", f"{mean}lower")


def _were_relevant(vocabulary: Vocabulary) -> str:
    return f"{vocabulary.plural('page')} were {vocabulary.judged_relevant}"
