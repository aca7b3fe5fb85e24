"""Who judges which page in which group, and the log odds with which they accept it.

A design is a table with a row for each judgement. Its columns hold whole numbers: `participant`,
`page` and `group`, and in most designs `session` and `topic`.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import roots_hermitenorm

Floats = NDArray[np.float64]
Rng = np.random.Generator

_POPULARITY_DECAY = 0.6
"""A topic's page of rank r is clicked in proportion to r to the minus this power."""


@dataclass(frozen=True)
class Truth:
    """How the judgements come about. All sizes are in log odds, for one participant and page."""

    intercept: float = 0.0
    rate_difference: float = 0.0
    """The last group's intercept minus the first group's. The others lie evenly between them."""
    slope: float = 0.3
    """The mean slope of the feature that matters."""
    slope_difference: float = 0.0
    """The last group's slope minus the first group's. The others lie evenly between them."""
    participant_sd: float = 0.6
    session_sd: float = 0.3
    page_sd: float = 0.8
    taste_sd: float = 0.25
    """The standard deviation of the slope among participants."""

    def log_odds(self, design: pd.DataFrame, feature: Floats, rng: Rng) -> Floats:
        """Draw each judgement's log odds, given the score of its `feature` that matters."""
        position = group_positions(design)
        slopes = self.slope + self.slope_difference * position
        slopes += random_effect(design["participant"], self.taste_sd, rng)
        log_odds = self.intercept + self.rate_difference * position + slopes * feature
        for unit in ("participant", "session", "page"):
            if unit in design:
                log_odds += random_effect(design[unit], getattr(self, f"{unit}_sd"), rng)
        return log_odds

    def quadrature(self, further_variance: float = 0.0) -> tuple[Floats, Floats, Floats]:
        """Points and weights for a mean over all pages and participants, by Gauss and Hermite.

        A point is a standard normal score of the feature, and the sum of the random effects.
        """
        nodes, weights = roots_hermitenorm(41)
        scores, noise = (grid.ravel() for grid in np.meshgrid(nodes, nodes))
        variance = self.participant_sd**2 + self.session_sd**2 + self.page_sd**2 + further_variance
        noise = noise * np.sqrt(variance + (self.taste_sd * scores) ** 2)
        return scores, noise, np.outer(weights, weights).ravel() / weights.sum() ** 2


def random_effect(units: ArrayLike, sd: float, rng: Rng) -> Floats:
    """A normal effect for each unit, repeated for each of its judgements."""
    numbers = np.asarray(units)
    return np.asarray(rng.normal(0, sd, numbers.max() + 1)[numbers])


def group_positions(design: pd.DataFrame) -> Floats:
    """Each judgement's group, on a scale from -0.5 for the first to 0.5 for the last."""
    groups = design["group"].to_numpy()
    return np.asarray(groups / groups.max() - 0.5)


def search_design(
    assigned_by: str,
    rng: Rng,
    *,
    participants: int = 30,
    judgements: int = 60,
    groups: int = 2,
    topics: int = 4,
    sessions: int = 4,
    pages: int = 300,
) -> pd.DataFrame:
    """A search study in which each participant makes so many `judgements` in so many `sessions`.

    The sessions take the topics in turn, and the topics divide the `pages` among them. The group is
    `assigned_by` participant, session (in a Latin square with the topics), topic, or stage (the
    consecutive parts of each session).
    """
    lengths = np.array([len(part) for part in np.array_split(np.arange(judgements), sessions)])
    pages_per_topic = max(pages // topics, lengths.max())
    log_popularity = -_POPULARITY_DECAY * np.log(np.arange(1, pages_per_topic + 1))
    # Sorting by popularity plus Gumbel noise draws pages without replacement.
    noise = rng.gumbel(size=(participants * sessions, pages_per_topic))
    clicked = rng.permuted(np.argsort(-(log_popularity + noise))[:, : lengths.max()], axis=1)

    session, position = np.indices(clicked.shape)
    participant, topic = session // sessions, session % topics
    length = lengths[(participant + session) % sessions]
    group = {
        "participant": participant % groups,
        "session": (session // topics + topic) % groups,
        "topic": topic % groups,
        "stage": position * groups // length,
    }[assigned_by]
    page = topic * pages_per_topic + clicked
    columns = {"participant": participant, "session": session, "topic": topic, "page": page}
    is_judged = position < length
    design = {name: values[is_judged] for name, values in columns.items()}
    design["page"] = np.unique(design["page"], return_inverse=True)[1]
    return pd.DataFrame(design | {"group": group[is_judged]})


def thesis_design(assigned_by: str, rng: Rng, **changes: int) -> pd.DataFrame:
    """As in the thesis's studies, 24 participants make 1,032 judgements of about 560 pages."""
    sizes = {"participants": 24, "judgements": 43, "pages": 900}
    return search_design(assigned_by, rng, **sizes | changes)


def many_topics_design(topics: int, assigned_by: str, rng: Rng, groups: int = 2) -> pd.DataFrame:
    """Thirty participants search on six of the topics each, or on all if there are fewer."""
    return search_design(assigned_by, rng, groups=groups, topics=topics, sessions=min(topics, 6))


def three_against_three() -> pd.DataFrame:
    """Two groups of three raters, who all judge the same 80 pages."""
    participant, page = np.indices((6, 80)).reshape(2, -1)
    return pd.DataFrame({"participant": participant, "page": page, "group": participant // 3})


def with_pages(design: pd.DataFrame, pages: ArrayLike) -> pd.DataFrame:
    """Give a design other pages, numbered from 0 without gaps."""
    return design.assign(page=np.unique(pages, return_inverse=True)[1])


def clicks_by_appeal(design: pd.DataFrame, appeal: Floats, rng: Rng) -> NDArray[np.intp]:
    """Each judgement's page, where the second of two groups clicks on pages with more `appeal`.

    If the pages' appeal is standard normal, the groups' means of it differ by about 1.
    """
    pages, positions = np.empty(len(design), np.intp), group_positions(design)
    for rows in design.groupby("participant").indices.values():
        attraction = positions[rows[0]] * appeal + rng.gumbel(size=len(appeal))
        pages[rows] = np.argsort(-attraction)[: len(rows)]
    return pages
