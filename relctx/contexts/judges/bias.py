"""The rows of the table `bias`: each feature's slope for a judge, minus that for the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from relctx.contexts.effects.features import scores_of
from relctx.contexts.effects.inference.feature_tests import ALPHA, preference_test
from relctx.contexts.effects.inference.findings import find_leaders
from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.note import CannotTest, Note
from relctx.contexts.effects.inference.pattern import STRENGTH, UNDETERMINED, WEIGHTS
from relctx.contexts.effects.inference.scores import Scores
from relctx.contexts.effects.inference.screening import Needs, screen
from relctx.contexts.effects.inference.sign_flips import Flips
from relctx.contexts.effects.inference.sizes import Sizes
from relctx.contexts.effects.notes import unit_columns
from relctx.contexts.effects.size_rows import Row
from relctx.contexts.judges import notes
from relctx.contexts.judges.common_factor import common_factor
from relctx.contexts.judges.comparison import Comparison
from relctx.contexts.judges.panel import Panel
from relctx.contexts.judges.precision import Precision
from relctx.evaluation.significance import holm
from relctx.learning.arrays import Flags
from relctx.learning.partition import Partition

_REFERENCE, _JUDGE = np.array([0]), np.array([1])
"""The numbers of the two groups."""


@dataclass(frozen=True)
class Task:
    """One judge and the reference. Each array has a row for each item that both labelled."""

    reference: Flags
    judge: Flags
    scores: Scores
    features: list[tuple[str, str]]
    """The name and the category of each feature."""
    units: dict[str, Partition]
    about: Row
    """The columns that all of the judge's rows share."""
    resamples: int
    seed: list[int]

    @classmethod
    def of(cls, panel: Panel, comparison: Comparison, resamples: int, seed: list[int]) -> Self:
        """Raise `CannotTest` if there is nothing to compare."""
        comparison.check()
        if not panel.sample.has_features.any():
            raise CannotTest("no_features")
        if not panel.features:
            raise CannotTest("no_varying_feature")
        reference = panel.reference.majorities(panel.scale)
        judge = comparison.labels.majorities(panel.scale)
        decided = np.intersect1d(reference.index, judge.index, assume_unique=True)
        items = decided[panel.features[0].positions[decided] >= 0]
        lost = {
            "ties": comparison.counts["items"] - len(decided),
            "no_page": len(decided) - len(items),
        }
        left_out = [Note(code, {"count": count}) for code, count in lost.items() if count]
        about = {"judge": comparison.name, "note": notes.worded(left_out), "items": len(items)}
        about["topics"] = panel.items.count_topics(items)
        if about["topics"] == 1:
            raise CannotTest("one_topic", also=left_out)
        return cls(
            reference[items].to_numpy(),
            judge[items].to_numpy(),
            scores_of(panel.features).take(items),
            [(feature.name, feature.category) for feature in panel.features],
            {name: unit.take(items) for name, unit in panel.items.units.items()},
            about,
            resamples,
            seed,
        )

    def judgements(self) -> Judgements:
        """The two sets of labels as two groups, as `effects` takes them."""
        size = len(self.judge)
        twice = np.tile(np.arange(size), 2)
        return Judgements(
            np.concatenate([self.reference, self.judge]).astype(np.float64),
            self.scores.take(twice),
            Partition(np.repeat([*_REFERENCE, *_JUDGE], size)),
            Partition.whole(2 * size),
            {name: unit.take(twice) for name, unit in self.units.items()},
        )


def bias_rows(task: Task) -> list[Row]:
    """A judge's row for each feature, before the correction over the judges."""
    try:
        screened = screen(task.judgements(), Needs(features=True), ["the reference", "the judge"])
        judgements, units = screened.judgements, screened.units
        flips = Flips(task.resamples, np.random.default_rng(task.seed))
        evidence = preference_test(judgements, units, flips)
        precision = Precision(task.units, np.arange(len(task.judge)))
    except CannotTest as refusal:
        return [task.about | {"note": notes.worded(refusal.notes)}]
    factor = common_factor(task.scores, task.reference, task.judge, precision)
    about = task.about | unit_columns(units) | {"factor": factor.factor}
    estimates = Sizes(judgements, units).of_features([_JUDGE, _REFERENCE])
    leaders, rows = find_leaders(evidence), []
    for number, (slopes, difference) in enumerate(estimates):
        name, category = task.features[number]
        row: Row = about | {"feature": name, "category": category}
        row |= {key: float(values[0]) for key, values in difference.columns("estimate").items()}
        # The test allows for the other features, and so may find what this estimate does not show.
        row["p_value"] = float(np.fmax(evidence.p_values[number], difference.p_values[0]))
        row["reference_slope"], row["judge_slope"] = slopes.values.tolist()
        each = slopes.columns("slope")
        row |= {f"reference_{end}": float(each[end][0]) for end in ("ci_low", "ci_high")}
        row |= {
            "p_weights": float(factor.p_values[number]),
            "matters": bool(factor.matters[number]),
        }
        if number in leaders:
            row["finding"] = task.features[leaders[number]][0]
        if np.isnan(row["estimate"]):
            row["note"] = notes.worded([Note("no_slopes")])
        rows.append(row)
    return rows


def with_verdicts(by_judge: Sequence[Sequence[Row]]) -> list[Row]:
    """Correct the p-values for the number of judges, and name the patterns."""
    tested = [rows for rows in by_judge if "p_value" in rows[0]]
    _correct(tested, "p_value", "p_adjusted")
    _correct(tested, "p_weights", "p_weights_adjusted")
    for rows in tested:
        for row in rows:
            row["significant"] = row["p_adjusted"] <= ALPHA
        _name_patterns(rows)
    return [{"significant": False} | row for rows in by_judge for row in rows]


def _correct(by_judge: Sequence[Sequence[Row]], raw: str, corrected: str) -> None:
    """Holm's method over the judges. As in `effects`, each feature's p-value gets the same factor
    as the smallest one of its judge."""
    smallest = np.array([min(row[raw] for row in rows) for rows in by_judge])
    for rows, p_value, adjusted in zip(by_judge, smallest, holm(smallest), strict=True):
        factor = (smallest >= p_value).sum()
        for row in rows:
            row[corrected] = round(min(1.0, max(row[raw] * factor, adjusted)), 12)


def _name_patterns(rows: Sequence[Row]) -> None:
    """Give each of a judge's significant features its pattern. The others have no finding."""
    following = [row for row in rows if row["significant"] and _follows_factor(row)]
    is_scaled = len({row["finding"] for row in following}) > 1
    for row in rows:
        if not row["significant"]:
            row["finding"] = None
        elif row["p_weights_adjusted"] <= ALPHA:
            row["pattern"] = WEIGHTS
        else:
            row["pattern"] = STRENGTH if is_scaled and _follows_factor(row) else UNDETERMINED


def _follows_factor(row: Mapping[str, float]) -> bool:
    """Whether a feature matters to the reference, and differs as the common factor predicts."""
    predicted = (row["factor"] - 1) * row["reference_slope"]
    return bool(row["matters"] and row["p_weights"] > ALPHA and predicted * row["estimate"] > 0)
