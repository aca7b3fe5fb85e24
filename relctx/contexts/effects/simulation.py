"""Synthetic studies with known effects. `relctx plan` and the validation both draw from here."""

from dataclasses import dataclass

import numpy as np

from relctx.contexts.effects.inference.judgements import Judgements
from relctx.contexts.effects.inference.scores import Scores
from relctx.learning.arrays import Floats, Integers
from relctx.learning.partition import Partition
from relctx_studies.grouping.design import PAGE, PARTICIPANT, SESSION

SESSIONS = 4
"""Each participant searches once on each of so many topics, and each topic has its own pages."""
_PAGES_PER_TOPIC = 225
_POPULARITY_DECAY = 0.6
"""A topic's page of rank r is clicked in proportion to r to the minus this power. So 24
participants who judge 43 pages each see about 560 different pages."""


@dataclass(frozen=True)
class Design:
    """Who judges which page in which group. Each array has an entry for each judgement."""

    participants: Integers
    sessions: Integers
    pages: Integers
    """Rows of the table of features."""
    groups: Integers


@dataclass(frozen=True)
class Truth:
    """How the judgements come about. All sizes are in log odds, for one participant and page."""

    intercept: float = 0.0
    rate_difference: float = 0.0
    """The last group's intercept minus the first group's. The others lie evenly between them."""
    slope: float = 0.3
    """The mean slope of the one feature that matters."""
    slope_difference: float = 0.0
    """The last group's slope minus the first group's. The others lie evenly between them."""
    participant_sd: float = 0.6
    session_sd: float = 0.3
    page_sd: float = 0.8
    taste_sd: float = 0.25
    """The standard deviation of the slope among participants."""


def search_design(
    participants: int,
    judgements: int,
    assigned_by: str,
    rng: np.random.Generator,
    *,
    groups: int = 2,
    pages_per_topic: int = _PAGES_PER_TOPIC,
) -> Design:
    """A search study in which each participant makes so many `judgements` in four sessions.

    The context is `assigned_by` participant, session (in a Latin square with the topics), topic, or
    stage (the consecutive parts of each session).
    """
    lengths = [len(part) for part in np.array_split(np.arange(judgements), SESSIONS)]
    longest = max(lengths)
    pages_per_topic = max(pages_per_topic, longest)
    log_popularity = -_POPULARITY_DECAY * np.log(np.arange(1, pages_per_topic + 1))
    # Sorting by popularity plus Gumbel noise draws pages without replacement.
    noise = rng.gumbel(size=(participants, SESSIONS, pages_per_topic))
    clicked = np.argsort(-(log_popularity + noise), axis=2)[..., :longest]
    clicked = rng.permuted(clicked, axis=2)

    participant, topic, position = np.meshgrid(*map(np.arange, clicked.shape), indexing="ij")
    length = np.array(lengths)[(participant + topic) % SESSIONS]
    group = {
        "participant": participant % groups,
        "session": (participant + topic) % groups,
        "topic": topic % groups,
        "stage": position * groups // length.clip(min=1),
    }[assigned_by]
    is_judged = position < length
    return Design(
        participant[is_judged],
        (participant * SESSIONS + topic)[is_judged],
        (topic * pages_per_topic + clicked)[is_judged],
        group[is_judged],
    )


def draw_log_odds(
    design: Design, feature: Floats, truth: Truth, rng: np.random.Generator
) -> Floats:
    """Each judgement's log odds, given the score of its `feature` that matters."""

    def random_effect(units: Integers, sd: float) -> Floats:
        return np.asarray(rng.normal(0, sd, units.max() + 1)[units])

    position = design.groups / max(1, design.groups.max()) - 0.5
    slopes = truth.slope + truth.slope_difference * position
    slopes += random_effect(design.participants, truth.taste_sd)
    return np.asarray(
        truth.intercept
        + truth.rate_difference * position
        + slopes * feature
        + random_effect(design.participants, truth.participant_sd)
        + random_effect(design.sessions, truth.session_sd)
        + random_effect(design.pages, truth.page_sd)
    )


def draw_judgements(
    design: Design,
    scores: Floats,
    log_odds: Floats,
    rng: np.random.Generator,
    thresholds: tuple[float, ...] = (0.0,),
) -> Judgements:
    """Draw the outcomes. One threshold gives a binary outcome, and more give grades."""
    latent = log_odds + rng.logistic(size=len(log_odds))
    units = {PARTICIPANT: design.participants, SESSION: design.sessions, PAGE: design.pages}
    return Judgements(
        np.searchsorted(thresholds, latent).astype(np.float64),
        Scores.of_table(scores),
        Partition(design.groups),
        Partition(np.zeros_like(design.groups)),
        {name: Partition(labels) for name, labels in units.items()},
    )


def widely_varying(scores: Floats) -> Integers:
    """The features of which no one value covers half of the rows, or all if there is none such.

    An effect is planted in one of these. A feature that few pages have carries less evidence.
    """
    is_median = scores == np.median(scores, axis=0)
    chosen = np.flatnonzero(is_median.mean(axis=0) < 0.5)
    return chosen if len(chosen) else np.arange(scores.shape[1])
