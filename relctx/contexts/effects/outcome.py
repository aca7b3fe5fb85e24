"""The outcome that `effects` analyses: its values, and the scale of its sizes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from relctx.learning.arrays import Flags, Floats
from relctx_files.errors import InputError, did_you_mean
from relctx_files.tables import snake_case
from relctx_studies.grouping.agreement import comparable_grades
from relctx_studies.grouping.groups import Splitter
from relctx_studies.importing.own_features import measures


@dataclass(frozen=True)
class Outcome:
    """Every outcome is tested by the order of its values, with a logistic link."""

    name: str
    size: str
    """What the tables call a group's size: a column of `rates`, and a feature of `contrasts`."""
    step_size: str
    """What `contrasts` calls the size of a trend."""
    is_column: bool = False

    def values(self, splitter: Splitter) -> Floats:
        """The outcome of each of the study's judgements, with NaN where it has none."""
        judged = splitter.study.judged
        if self == RELEVANT:
            return np.asarray(judged["relevant"], np.float64)
        if self == GRADE:
            if splitter.study.scale:
                return np.asarray(comparable_grades(splitter.study), np.float64)
            advice = "Import the study with its grades in order, as in --scale cold,medium,hot"
            return _numbers(
                judged["grade"], splitter, "so the order of the grades is unknown", advice
            )
        if self.name not in splitter.contexts:
            known = [RELEVANT.name, GRADE.name, *splitter.contexts]
            hint = did_you_mean(self.name, known)
            raise InputError(
                f'Study {splitter.study.name} has no column "{self.name}".{hint}\n'
                f"Give --outcome one of: {', '.join(known)}. For another study, give --study."
            )
        advice = (
            "Give --outcome a column of numbers, or of yes and no. --derive can make one, and "
            "--where can leave out some rows."
        )
        return _numbers(
            splitter.contexts[self.name], splitter, "so it cannot be an outcome", advice
        )


RELEVANT = Outcome("relevant", size="rate", step_size="log_odds")
GRADE = Outcome("grade", size="mean_grade", step_size="mean_grade")


def is_low_best(grades: Floats, relevant: Flags) -> bool:
    """Whether all the relevant grades lie below all the others."""
    is_split = relevant.any() and not relevant.all()
    return bool(is_split and grades[relevant].max() < grades[~relevant].min())


def outcome_named(name: str) -> Outcome:
    """The outcome that `--outcome` names."""
    name = snake_case(name)
    column = Outcome(name, size="mean", step_size="mean", is_column=True)
    return {RELEVANT.name: RELEVANT, GRADE.name: GRADE}.get(name, column)


def _numbers(cells: pd.Series, splitter: Splitter, consequence: str, advice: str) -> Floats:
    numbers, bad_rows = measures(cells)
    if bad_rows:
        study, (row, reason) = splitter.study, bad_rows[0]
        line = study.rows["line"][row]
        raise InputError(f"Study {study.name}, line {line}: {reason}, {consequence}.\n{advice}")
    return np.asarray(numbers, np.float64)
