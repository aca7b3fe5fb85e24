"""Study designs in which a careless test would raise false alarms."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from relctx.contexts.effects.inference.partition import Partition
from relctx.contexts.effects.simulation import Design, Truth, search_design
from relctx.learning.arrays import Floats
from scripts.simulations.effects.studies import JUDGEMENTS, PARTICIPANTS, Pages

_TRUTH = Truth(taste_sd=0.4)


@dataclass(frozen=True)
class NullStudy:
    design: Design
    scores: Floats
    feature: int
    """The column that matters, where one does."""
    truth: Truth = _TRUTH
    extra_log_odds: Floats | float = 0.0
    """What the study adds to the simulator's log odds."""
    strata: Partition | None = None
    clusters: dict[str, Partition] = field(default_factory=dict)
    rates_follow_feature: bool = False
    """If so, the groups' rates are equal only where the feature has no slope."""


Maker = Callable[[Pages, np.random.Generator], NullStudy]


def _on_pages(design: Design, pages: Pages, rng: np.random.Generator) -> NullStudy:
    scores = pages.at_random(design, rng)
    return NullStudy(design, scores, int(rng.integers(scores.shape[1])))


def by_participant(pages: Pages, rng: np.random.Generator) -> NullStudy:
    return _on_pages(search_design(PARTICIPANTS, JUDGEMENTS, "participant", rng), pages, rng)


def by_session(pages: Pages, rng: np.random.Generator) -> NullStudy:
    return _on_pages(search_design(PARTICIPANTS, JUDGEMENTS, "session", rng), pages, rng)


def by_judgement(pages: Pages, rng: np.random.Generator) -> NullStudy:
    return _on_pages(search_design(PARTICIPANTS, JUDGEMENTS, "stage", rng, groups=3), pages, rng)


def groups_of_6_and_18(pages: Pages, rng: np.random.Generator) -> NullStudy:
    design = search_design(PARTICIPANTS, JUDGEMENTS, "participant", rng)
    return _on_pages(replace(design, groups=(design.participants >= 6).astype(int)), pages, rng)


def eight_by_participant(pages: Pages, rng: np.random.Generator) -> NullStudy:
    return _on_pages(search_design(8, JUDGEMENTS, "participant", rng), pages, rng)


def eight_by_session(pages: Pages, rng: np.random.Generator) -> NullStudy:
    return _on_pages(search_design(8, JUDGEMENTS, "session", rng), pages, rng)


def topics_own_pages(pages: Pages, rng: np.random.Generator) -> NullStudy:
    design = search_design(PARTICIPANTS, JUDGEMENTS, "topic", rng, groups=4, pages_per_topic=40)
    return replace(_on_pages(design, pages, rng), truth=replace(_TRUTH, page_sd=1.5))


def different_clicks(pages: Pages, rng: np.random.Generator) -> NullStudy:
    """The second group clicks on pages that are higher in the feature, by about one SD."""
    design = search_design(PARTICIPANTS, JUDGEMENTS, "participant", rng)
    everything = pages.scores(np.arange(len(pages.values)))
    feature = everything[:, rng.integers(everything.shape[1])]
    rows = np.empty(len(design.pages), int)
    for participant in range(PARTICIPANTS):
        appeal = (participant % 2 - 0.5) * feature + rng.gumbel(size=len(feature))
        rows[design.participants == participant] = np.argsort(-appeal)[:JUDGEMENTS]
    scores = pages.scores(rows)
    column = int(np.argmax((feature[rows] - feature[rows].mean()) @ scores / scores.std(axis=0)))
    return NullStudy(replace(design, pages=rows), scores, column, rates_follow_feature=True)


def own_reactions(pages: Pages, rng: np.random.Generator) -> NullStudy:
    """The context moves each participant's rate and slope, with mean 0 and SD 0.8."""
    study = by_session(pages, rng)
    rates, slopes = rng.normal(0, 0.8, (2, PARTICIPANTS))[:, study.design.participants]
    reactions = (study.design.groups - 0.5) * (rates + slopes * study.scores[:, study.feature])
    return replace(study, extra_log_odds=reactions)


def one_rater(pages: Pages, rng: np.random.Generator) -> NullStudy:
    """One person judges 600 pages of four topics, and has no taste apart from the mean slope."""
    study = _on_pages(search_design(1, 600, "topic", rng, groups=4), pages, rng)
    return replace(study, truth=replace(_TRUTH, taste_sd=0, session_sd=0))


def all_judge_all(pages: Pages, rng: np.random.Generator) -> NullStudy:
    design = search_design(PARTICIPANTS, 44, "participant", rng, pages_per_topic=11)
    return _on_pages(design, pages, rng)


def shared_hosts(pages: Pages, rng: np.random.Generator) -> NullStudy:
    """Each of four topics has 15 hosts, whose pages have the same features and quality."""
    design = search_design(PARTICIPANTS, JUDGEMENTS, "topic", rng, groups=4)
    hosts = 15 * design.groups + design.pages % 15
    study = _on_pages(replace(design, pages=hosts), pages, rng)
    quality = rng.normal(0, 1, 60)[hosts]
    return replace(
        study, design=design, extra_log_odds=quality, clusters={"host": Partition(hosts)}
    )


def confounded(pages: Pages, rng: np.random.Generator) -> NullStudy:
    """In 80% of the sessions the context agrees with another, which moves rate and slope."""
    study = by_session(pages, rng)
    other = study.design.groups
    is_flipped = (rng.random(study.design.sessions.max() + 1) < 0.2)[study.design.sessions]
    feature = study.scores[:, study.feature]
    return replace(
        study,
        design=replace(study.design, groups=other ^ is_flipped),
        extra_log_odds=(other - 0.5) * (1 + feature),
        strata=Partition(other),
    )


def rare_relevance(pages: Pages, rng: np.random.Generator) -> NullStudy:
    """About one judgement in twelve is relevant, so the scores are skewed."""
    return replace(by_session(pages, rng), truth=replace(_TRUTH, intercept=-3))


NULL_STUDIES: dict[str, Maker] = {
    maker.__name__: maker
    for maker in (
        by_participant,
        by_session,
        by_judgement,
        groups_of_6_and_18,
        eight_by_participant,
        eight_by_session,
        topics_own_pages,
        different_clicks,
        own_reactions,
        one_rater,
        all_judge_all,
        shared_hosts,
        confounded,
        rare_relevance,
    )
}
