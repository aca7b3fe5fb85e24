"""How often the 95% intervals and the bounds of `effects` cover the truth.

The estimates are marginal, so the truth is what they tend to in an endless study. It is computed
without relctx: by averaging the simulator's chances over its random effects, and fitting
scikit-learn's logistic regression to those averages.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from scripts.running import verdict
from scripts.simulations.effects.designs import (
    Floats,
    Rng,
    Truth,
    group_positions,
    many_topics_design,
    random_effect,
)
from scripts.simulations.effects.pages import FEATURES
from scripts.simulations.effects.studies import (
    CONTEXT,
    GRADE_THRESHOLDS,
    GROUPS,
    LOWEST_RELEVANT_GRADE,
    Draw,
    Study,
    expected_clicks,
    expected_seconds,
    on_synthetic_pages,
    ordered,
)
from scripts.simulations.effects.trials import Scores, Trial, argument_parser, simulator

_LARGE = Truth(rate_difference=0.6, slope_difference=1.0)
_SMALL = Truth(intercept=-0.5, rate_difference=0.25, slope_difference=0.25)
_COLUMN_MEANS = {"seconds": expected_seconds, "clicks": expected_clicks}
_NARROW_BOUND = "bound within the interval"


@dataclass(frozen=True)
class Case:
    """A study whose marginal rates, means, slopes and trend are known."""

    assigned_by: str
    truth: Truth
    groups: int = 2
    outcome: str = "relevant"
    topics: int = 4
    topic_sd: float = 0.0
    """How much the topics' difficulty varies, and how much their difference between the groups."""
    options: dict[str, Any] = field(default_factory=lambda: {"by": CONTEXT})

    @property
    def study(self) -> Study:
        return Study(self._draw, self.options, self.outcome, has_features=self.has_slopes)

    @property
    def has_slopes(self) -> bool:
        return self.outcome not in _COLUMN_MEANS

    def _draw(self, _: object, rng: Rng) -> Draw:
        design = many_topics_design(self.topics, self.assigned_by, rng, self.groups)
        ease, suitability = (random_effect(design["topic"], self.topic_sd, rng) for _ in range(2))
        draw = on_synthetic_pages(design, self.truth, rng)
        return draw.plus(ease + group_positions(design) * suitability)

    @cached_property
    def marginal(self) -> pd.DataFrame:
        """Each group's true `rate` in percent, `mean` of the outcome, and `slope`."""
        rows = [self._marginal(position) for position in np.linspace(-0.5, 0.5, self.groups)]
        return pd.DataFrame(rows, GROUPS[: self.groups])

    def _marginal(self, position: float) -> dict[str, float]:
        truth = self.truth
        scores, noise, weights = truth.quadrature(self.topic_sd**2 * (1 + position**2))
        slope = truth.slope + truth.slope_difference * position
        log_odds = truth.intercept + truth.rate_difference * position + slope * scores + noise
        if not self.has_slopes:
            return {"mean": float(weights @ _COLUMN_MEANS[self.outcome](log_odds))}
        is_graded = self.outcome == "grade"
        chances = expit(log_odds - np.array(GRADE_THRESHOLDS if is_graded else [0])[:, None])
        intercepts = np.repeat(np.eye(len(chances)), len(scores), axis=0)
        predictors = np.column_stack([np.tile(scores, len(chances)), intercepts])
        return {
            "rate": 100 * weights @ chances[LOWEST_RELEVANT_GRADE - 1 if is_graded else 0],
            "mean": weights @ chances.sum(axis=0),
            "slope": _logistic_slope(predictors, chances.ravel(), np.tile(weights, len(chances))),
        }

    @cached_property
    def trend(self) -> float:
        """The change for one step: in log odds, grades or the outcome's units."""
        steps, means = np.arange(self.groups), self.marginal["mean"].to_numpy()
        if self.outcome != "relevant":
            return float(np.polyfit(steps, means, 1)[0])
        return _logistic_slope(np.vander(steps, 2).astype(float), means, np.ones(self.groups))


def _logistic_slope(predictors: Floats, chances: Floats, weights: Floats) -> float:
    """The first coefficient of a logistic regression on outcomes that have these chances."""
    model = LogisticRegression(C=1e12, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    model.fit(
        np.vstack([predictors, predictors]),
        np.repeat([1, 0], len(predictors)),
        np.append(weights * chances, weights * (1 - chances)),
    )
    return float(model.coef_[0, 0])


CASES = {
    "by_session": Case("session", _LARGE),
    "by_participant": Case("participant", _SMALL),
    "twelve_topics": Case("session", _LARGE, topics=12, topic_sd=0.6),
    "stages": Case("stage", replace(_SMALL, rate_difference=0.4), 4, options=ordered(4)),
    "grades": Case("participant", _LARGE, 3, "grade", options=ordered(3)),
    "seconds": Case("session", _SMALL, 3, "seconds", topics=6, options=ordered(3)),
    "clicks": Case("participant", _SMALL, outcome="clicks"),
}


def coverage(case: Case, trial: Trial) -> Scores:
    """The share of each kind of interval that covers the truth, and whether each bound does."""
    return dict(_intervals(case, trial)) | dict(_bounds(case, trial))


def _intervals(case: Case, trial: Trial) -> Iterator[tuple[str, float]]:
    size = "rate" if case.has_slopes else "mean"
    rates = trial.rows("rates", context=CONTEXT)
    yield size, _covered(rates, rates["group"].map(case.marginal[size]))
    yield f"{size} difference", _differences_covered(trial, size, case.marginal[size])
    if case.outcome == "grade":
        yield "grade difference", _differences_covered(trial, "mean_grade", case.marginal["mean"])
    if "order" in case.options:
        yield "trend", _covered(trial.rows("contrasts", question="trend"), case.trend)
    if case.has_slopes:
        slopes = trial.rows("slopes", context=CONTEXT, feature=FEATURES[0])
        yield "slope", _covered(slopes, slopes["group"].map(case.marginal["slope"]))
    # A difference of slopes is shown only if it is significant. That favours the large estimates,
    # unless the true difference is so large that nearly all are significant.
    if case.has_slopes and case.truth.slope_difference >= 1:
        yield "slope difference", _differences_covered(trial, FEATURES[0], case.marginal["slope"])


def _differences_covered(trial: Trial, feature: str, true_values: pd.Series) -> float:
    question = "preference" if feature in FEATURES else "rate"
    rows = trial.rows("contrasts", question=question, feature=feature)
    return _covered(rows, rows["group"].map(true_values) - rows["versus"].map(true_values))


def _covered(rows: pd.DataFrame, true_values: pd.Series | float) -> float:
    """The share of the rows whose interval holds the truth. A missing interval holds nothing."""
    low, high = rows["ci_low"].astype(float), rows["ci_high"].astype(float)
    return float(((low <= true_values) & (true_values <= high)).mean())


def _bounds(case: Case, trial: Trial) -> Iterator[tuple[str, float]]:
    spread = case.marginal.max() - case.marginal.min()
    largest = {"rate": spread["rate" if case.outcome == "relevant" else "mean"]}
    if case.has_slopes:
        largest["preference"] = spread["slope"]
    if "order" in case.options:
        largest["trend"] = abs(case.trend)
    for question, difference in largest.items():
        answer = trial.answer(question)
        if answer is None or pd.isna(bound := answer.get("bound")):
            trial.problems.append(f"No bound for {question}.")
            yield f"bound of {question}", np.nan
            continue
        yield f"bound of {question}", bound >= difference
        if question == "rate" and case.groups == 2:
            ends = trial.rows("contrasts", question="rate")[["ci_low", "ci_high"]]
            yield _NARROW_BOUND, bound <= ends.abs().to_numpy(float).max() * (1 + 1e-6)


def is_on_target(name: str, share: float) -> bool:
    if name == _NARROW_BOUND:
        return share == 1
    return 0.93 <= round(share, 9) <= (1 if name.startswith("bound") else 0.98)


def main() -> bool:
    arguments = argument_parser(__doc__, CASES, trials=400).parse_args()
    missed = []
    with simulator(arguments) as simulate:
        for name in arguments.only:
            case = CASES[name]
            results = simulate.run(
                name, case.study, partial(coverage, case), range(arguments.trials)
            )
            results.print(name, results.shares())
            shares = results.scores.mean().items()
            missed += [
                f"{name}, {kind}" for kind, share in shares if not is_on_target(str(kind), share)
            ]
            if not results.is_complete:
                missed.append(f"{name}, whose trials were not all scored")
    for target in missed:
        print(f"Off target: {target}")
    return verdict(not missed, "93% to 98% for intervals, and at least 93% for bounds")


if __name__ == "__main__":
    sys.exit(not main())
