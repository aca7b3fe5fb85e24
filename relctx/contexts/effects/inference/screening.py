"""Which judgements can answer a question, and why the others cannot."""

from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.null_model import CannotTest
from relctx.contexts.effects.inference.questions import ASSOCIATION, RATE
from relctx.learning.arrays import Flags, Integers

LEAST_JUDGEMENTS = 10
LEAST_MINORITY = 5
"""A slope needs so many judgements with another outcome than their group's commonest."""

MOST_GROUPS = 200
"""The limit on a context's groups, and on the levels of `--adjust`."""
_MOST_CELLS = 2000

_TOO_SMALL = f"fewer than {LEAST_JUDGEMENTS} judgements"
_TOO_UNIFORM = f"the same outcome in all but at most {LEAST_MINORITY - 1} judgements"
_NESTED = "no level of --adjust in common with another group"


@dataclass(frozen=True)
class Screened:
    judgements: Judgements
    rows: Flags
    """Which of the given judgements remain."""
    groups: Integers
    """The former number of each group that remains."""
    left_out: dict[str, Integers]
    """The numbers of the other groups, by what they have that bars them."""


def screen(judgements: Judgements, question: str) -> Screened:
    """Keep the groups and strata that bear on a question. Raise `CannotTest` if too few do."""
    groups, strata, grades = judgements.groups, judgements.strata, judgements.grades
    if not len(grades):
        raise CannotTest("There are no judgements to test.")
    if groups.size > MOST_GROUPS:
        raise CannotTest(
            f"The context has {groups.size:,} groups, and the limit is {MOST_GROUPS}. Merge some, "
            "or cut a numeric context into ranges, as in --by age:3."
        )
    if strata.size > MOST_GROUPS or judgements.cells.size > _MOST_CELLS:
        raise CannotTest(
            f"--adjust has {strata.size:,} levels. The limits are {MOST_GROUPS} levels, and "
            f"{_MOST_CELLS:,} combinations of a level and a group."
        )
    if grades.min() == grades.max():
        raise CannotTest("The outcome is constant: all judgements agree.")
    if question != RATE and not judgements.scores.shape[1]:
        raise CannotTest("No feature varies on enough pages.")

    sizes = np.bincount(groups.labels)
    minorities = np.array([_minority(judgements, group) for group in range(groups.size)])
    if groups.size > 1 and not minorities.any():
        raise CannotTest(
            "The context separates the outcomes completely: within each group, all judgements "
            "agree. Is it derived from the grade?"
        )
    left_out = {_TOO_SMALL: np.flatnonzero(sizes < LEAST_JUDGEMENTS)}
    if question != RATE:
        is_uniform = (sizes >= LEAST_JUDGEMENTS) & (minorities < LEAST_MINORITY)
        left_out[_TOO_UNIFORM] = np.flatnonzero(is_uniform)
    rows = ~np.isin(groups.labels, np.concatenate(list(left_out.values())))
    large = np.unique(groups.labels[rows])
    if len(large) < (1 if question == ASSOCIATION else 2):
        raise CannotTest(_too_few_groups(question, left_out))

    if question != ASSOCIATION:
        cells = np.unique(judgements.cells.labels[rows])
        groups_in_stratum = np.bincount(judgements.owners(strata)[cells], minlength=strata.size)
        rows &= groups_in_stratum[strata.labels] > 1
        if not rows.any():
            raise CannotTest(
                "The context is nested in --adjust: no level has more than one group, so there is "
                "nothing to compare within it."
            )
        left_out[_NESTED] = np.setdiff1d(large, groups.labels[rows])
    return Screened(
        judgements.take(rows),
        rows,
        np.unique(groups.labels[rows]),
        {reason: numbers for reason, numbers in left_out.items() if len(numbers)},
    )


def _minority(judgements: Judgements, group: int) -> int:
    counts = np.unique(judgements.grades[judgements.groups.labels == group], return_counts=True)[1]
    return int(counts.sum() - counts.max())


def _too_few_groups(question: str, left_out: dict[str, Integers]) -> str:
    reasons = " or ".join(reason for reason, numbers in left_out.items() if len(numbers))
    if question == ASSOCIATION:
        return f"The study has {reasons}."
    if not reasons:
        return "The context has only one group."
    return f"Fewer than two groups can be compared. The others have {reasons}."
