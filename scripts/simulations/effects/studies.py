"""A synthetic study: how it is drawn, the table that its user writes, and what the user asks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scripts.simulations.effects.designs import Floats, Rng, Truth
from scripts.simulations.effects.pages import (
    FEATURES,
    RealPages,
    scores_among_judged,
    synthetic_features,
)

CONTEXT = "condition"
"""The column that holds the groups, unless the groups are the topics."""
GROUPS = np.array(list(ascii_lowercase))
GRADE_THRESHOLDS = (-2.0, -0.7, 0.7, 2.0)
"""The log odds that divide the grades 0 to 4."""
LOWEST_RELEVANT_GRADE = 3


@dataclass(frozen=True)
class Draw:
    """One draw of a study, before its outcomes are drawn."""

    design: pd.DataFrame
    log_odds: Floats
    mattering: tuple[str, ...]
    """The features that the log odds depend on."""
    features: pd.DataFrame | None = None
    """The synthetic features, with a row for each page."""
    page_names: NDArray[np.object_] | None = None
    """What the table calls each page, if not by its number."""
    columns: Mapping[str, Any] = field(default_factory=dict)
    """Further columns of the table. They replace those of the design, and None removes one."""

    def plus(self, log_odds: Floats) -> Self:
        return replace(self, log_odds=self.log_odds + log_odds)

    def scores(self, feature: str = FEATURES[0]) -> Floats:
        """Each judgement's value of a synthetic feature."""
        if self.features is None:
            raise ValueError("The study has no synthetic features.")
        return np.asarray(self.features[feature].to_numpy()[self.design["page"]])

    def normal_scores(self, pages: RealPages | None) -> Floats:
        """Each judgement's normal score of the first feature that matters, real or synthetic."""
        feature, rows = self.mattering[0], self.design["page"].to_numpy()
        if self.features is not None:
            return scores_among_judged(self.features[feature], rows)
        if pages is None or self.page_names is None:
            raise ValueError("The study has no features.")
        return pages.scores(feature, self.page_names[rows])


def on_synthetic_pages(
    design: pd.DataFrame, truth: Truth, rng: Rng, features: pd.DataFrame | None = None
) -> Draw:
    """Draw a study in which the first synthetic feature matters. A missing value adds nothing."""
    if features is None:
        features = synthetic_features(design["page"].max() + 1, rng)
    scores = features[FEATURES[0]].fillna(0).to_numpy()[design["page"]]
    return Draw(design, truth.log_odds(design, scores, rng), (FEATURES[0],), features)


def on_pages(design: pd.DataFrame, truth: Truth, pages: RealPages | None, rng: Rng) -> Draw:
    """Draw a study of random real pages in which a random feature matters, if there are `pages`.

    A difference of slopes is planted in a feature that varies widely, because a feature that few
    pages have carries less evidence.
    """
    if pages is None:
        return on_synthetic_pages(design, truth, rng)
    chosen = rng.permutation(len(pages.names))
    is_planted = bool(truth.slope_difference or truth.rate_difference)
    name, scores = pages.random_feature(chosen[design["page"]], rng, widely_varying=is_planted)
    log_odds = truth.log_odds(design, scores, rng)
    return Draw(design, log_odds, (name,), page_names=pages.names[chosen])


def _relevance(draw: Draw, rng: Rng) -> NDArray[Any]:
    return (draw.log_odds + rng.logistic(size=len(draw.log_odds)) > 0).astype(int)


def _grades(draw: Draw, rng: Rng) -> NDArray[Any]:
    return np.searchsorted(GRADE_THRESHOLDS, draw.log_odds + rng.logistic(size=len(draw.log_odds)))


def _log_normal_seconds(log_odds: Floats, rng: Rng) -> Floats:
    return np.exp(3 + log_odds / 2 + rng.normal(0, 0.8, len(log_odds))).round(2)


def expected_seconds(log_odds: Floats) -> Floats:
    """The mean of the outcome `seconds` at these log odds."""
    return np.exp(3 + log_odds / 2 + 0.8**2 / 2)


def _clicks(draw: Draw, rng: Rng) -> NDArray[Any]:
    """Negative binomial counts, of which about three quarters are 0."""
    return rng.poisson(expected_clicks(draw.log_odds) * rng.gamma(0.5, 2, len(draw.log_odds)))


def expected_clicks(log_odds: Floats) -> Floats:
    """The mean of the outcome `clicks` at these log odds."""
    return np.exp(-1 + log_odds / 2)


def _task_seconds(draw: Draw, rng: Rng) -> Floats:
    """A log-normal time for each session, which all of the session's judgements repeat."""
    sessions = draw.design["session"].to_numpy()
    means = np.bincount(sessions, draw.log_odds) / np.bincount(sessions)
    return np.asarray(_log_normal_seconds(5 + 2 * means, rng)[sessions])


OUTCOMES: dict[str, Callable[[Draw, Rng], NDArray[Any]]] = {
    "relevant": _relevance,
    "grade": _grades,
    "seconds": lambda draw, rng: _log_normal_seconds(draw.log_odds, rng),
    "clicks": _clicks,
    "task_seconds": _task_seconds,
}


@dataclass(frozen=True)
class Study:
    """A kind of study, and the question that its user asks."""

    draw: Callable[[RealPages | None, Rng], Draw]
    options: Mapping[str, Any] = field(default_factory=lambda: {"by": CONTEXT})
    """The options of `effects`. They ask the question, and never describe the design."""
    outcome: str = "relevant"
    has_real_pages: bool = False
    has_features: bool = True
    """Whether the user imports the synthetic features. Without them, they are part of the noise."""

    def judgements(self, draw: Draw, rng: Rng) -> pd.DataFrame:
        """Draw the outcomes, and return the table that the user imports."""
        table: dict[str, Any] = {name: values.to_numpy() for name, values in draw.design.items()}
        context = "topic" if self.options.get("by") == "topic" else CONTEXT
        table[context] = GROUPS.astype(object)[table.pop("group")]
        if draw.page_names is not None:
            table["page"] = draw.page_names[table["page"]]
        table |= draw.columns
        if self.outcome not in ("relevant", "grade"):
            table["relevant"] = _relevance(draw, rng)
        table[self.outcome] = OUTCOMES[self.outcome](draw, rng)
        return pd.DataFrame({name: values for name, values in table.items() if values is not None})

    def import_options(self, draw: Draw) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if self.outcome == "grade":
            options["relevant"] = f">={LOWEST_RELEVANT_GRADE}"
        if self.has_features and draw.features is not None:
            judged = np.unique(draw.design["page"])
            names = judged if draw.page_names is None else draw.page_names[judged]
            options["page_features"] = draw.features.iloc[judged].assign(page=names)
        return options


def ordered(groups: int) -> dict[str, Any]:
    """The options that test a context whose labels have an order."""
    return {"by": CONTEXT, "order": {CONTEXT: ",".join(GROUPS[:groups])}}


AGAINST_CONTROL = {"by": CONTEXT, "reference": {CONTEXT: "a"}}
BY_TOPIC = {"by": "topic"}
INTERACTION = {"interaction": f"{CONTEXT},device"}
