"""Studies in which a careless test would raise false alarms.

relctx generalises over six topics or more, and holds fewer fixed. So where there are fewer, their
effects on a difference between groups cancel exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from scripts.simulations.effects.designs import (
    Rng,
    Truth,
    clicks_by_appeal,
    group_positions,
    many_topics_design,
    random_effect,
    search_design,
    thesis_design,
    three_against_three,
)
from scripts.simulations.effects.pages import FEATURES, RealPages, synthetic_features
from scripts.simulations.effects.studies import (
    AGAINST_CONTROL,
    BY_TOPIC,
    CONTEXT,
    INTERACTION,
    Draw,
    Study,
    on_pages,
    on_synthetic_pages,
    ordered,
)

LEAST_SAMPLED_TOPICS = 6
SHARED = Truth(slope=0.6, taste_sd=0.4)
"""All groups have the same rate, and the same slope."""

Pages = RealPages | None
Maker = Callable[[Pages, Rng], Draw]


@dataclass(frozen=True)
class NullStudy:
    study: Study
    false_claims: tuple[str, ...] = ("rate", "preference")
    """The verdicts that would be false: questions, `weights` as a pattern, or any `contrast`."""


def of_thesis(assigned_by: str, truth: Truth = SHARED, **sizes: int) -> Maker:
    return lambda pages, rng: on_pages(thesis_design(assigned_by, rng, **sizes), truth, pages, rng)


def of_search(assigned_by: str, truth: Truth = SHARED, groups: int = 2) -> Maker:
    return lambda _, rng: on_synthetic_pages(
        search_design(assigned_by, rng, groups=groups), truth, rng
    )


def groups_of_6_and_18(pages: Pages, rng: Rng) -> Draw:
    design = thesis_design("participant", rng)
    design["group"] = (design["participant"] >= 6).astype(int)
    return on_pages(design, SHARED, pages, rng)


def different_clicks(pages: Pages, rng: Rng) -> Draw:
    """The second group clicks on pages that are higher in the feature, by about one SD."""
    design = thesis_design("participant", rng).drop(columns="topic")
    if pages is None:
        return _in_other_ranges(design, synthetic_features(900, rng), rng)
    name, appeal = pages.random_feature(np.arange(len(pages.names)), rng)
    design["page"] = clicks_by_appeal(design, appeal, rng)
    log_odds = SHARED.log_odds(design, pages.scores(name, pages.names[design["page"]]), rng)
    return Draw(design, log_odds, (name,), page_names=pages.names)


def _in_other_ranges(design: pd.DataFrame, features: pd.DataFrame, rng: Rng) -> Draw:
    appeal = features[FEATURES[0]].fillna(0).to_numpy()
    design = design.assign(page=clicks_by_appeal(design, appeal, rng))
    return on_synthetic_pages(design, SHARED, rng, features)


def own_reactions(pages: Pages, rng: Rng) -> Draw:
    """The context moves each participant's rate and slope, with mean 0 and SD 0.8."""
    draw = of_thesis("session")(pages, rng)
    rates, slopes = (random_effect(draw.design["participant"], 0.8, rng) for _ in range(2))
    return draw.plus(group_positions(draw.design) * (rates + slopes * draw.normal_scores(pages)))


def shared_hosts(_: Pages, rng: Rng) -> Draw:
    """Each of four topics has 15 hosts, whose pages have the same features and quality."""
    design = thesis_design("topic", rng, groups=4)
    topics = design.groupby("page")["topic"].first().to_numpy()
    hosts = 15 * topics + np.arange(len(topics)) % 15
    features = synthetic_features(60, rng).iloc[hosts]
    urls = [f"https://www.site{host}.org/{page}" for page, host in enumerate(hosts)]
    draw = on_synthetic_pages(design, SHARED, rng, features)
    draw = draw.plus(random_effect(hosts[design["page"]], 1, rng))
    return replace(draw, page_names=np.array(urls, object))


def real_hosts(pages: Pages, rng: Rng) -> Draw:
    """Real pages have their host's quality, and no feature matters. Each host is in one group."""
    if pages is None:
        raise ValueError("This study needs real pages.")
    clicked = [rng.permutation(len(pages.names))[:60] for _ in range(30)]
    design = pd.DataFrame({"participant": np.arange(1800) // 60, "page": np.concatenate(clicked)})
    hosts = pages.hosts[design["page"]]
    design["group"] = rng.integers(2, size=hosts.max() + 1)[hosts]
    log_odds = SHARED.log_odds(design, np.zeros(len(design)), rng) + random_effect(hosts, 1, rng)
    return Draw(design, log_odds, (), page_names=pages.names)


def confounded(pages: Pages, rng: Rng) -> Draw:
    """Two of four topics have a higher rate and slope, and 80% of their sessions are in a group."""
    design = thesis_design("topic", rng)
    kind_of_topic = group_positions(design)
    is_flipped = (rng.random(design["session"].max() + 1) < 0.2)[design["session"]]
    design["group"] = (design["group"] + is_flipped) % 2
    draw = on_pages(design, SHARED, pages, rng)
    return draw.plus(kind_of_topic * (1 + draw.normal_scores(pages)))


def topics_suit_systems(topics: int, _: Pages, rng: Rng) -> Draw:
    """Each topic moves the difference between two systems' rates, and their slopes, with SD 1."""
    draw = on_synthetic_pages(many_topics_design(topics, "session", rng), SHARED, rng)
    effects = rng.normal(size=(3, topics))
    if topics < LEAST_SAMPLED_TOPICS:
        # Each topic has a twin that is as difficult, and suits the other system just as much.
        half = effects[:, : topics // 2]
        half /= np.sqrt(np.mean(half**2, axis=1, keepdims=True))
        effects = np.hstack([half, half * [[1], [-1], [-1]]])
    ease, rates, slopes = effects[:, draw.design["topic"]]
    return draw.plus(ease / 2 + group_positions(draw.design) * (rates + slopes * draw.scores()))


def unequal_shares(_: Pages, rng: Rng) -> Draw:
    """The second group has 20% of the hardest topic's sessions, and 80% of the easiest one's."""
    design = search_design("session", rng)
    chance = rng.random(design["session"].max() + 1)[design["session"]]
    design["group"] = (chance < 0.2 * (design["topic"] + 1)).astype(int)
    return on_synthetic_pages(design, SHARED, rng).plus(design["topic"].to_numpy() - 1.5)


def missing_values(_: Pages, rng: Rng) -> Draw:
    """The 30% of pages that lack the feature are rarely relevant. The groups see other ranges."""
    features = synthetic_features(400, rng)
    features.loc[rng.random(len(features)) < 0.3, FEATURES[0]] = np.nan
    draw = _in_other_ranges(search_design("participant", rng).drop(columns="topic"), features, rng)
    return draw.plus(np.where(np.isnan(draw.scores()), -2.5, 0.5))


def middling_is_best(_: Pages, rng: Rng) -> Draw:
    """Everyone likes middling values best, and the groups see other ranges."""
    design = search_design("participant", rng).drop(columns="topic")
    draw = _in_other_ranges(design, synthetic_features(400, rng), rng)
    return draw.plus(0.8 * (1 - draw.scores() ** 2))


def noisier_group(_: Pages, rng: Rng) -> Draw:
    """Three slopes are 1.2, -1.0 and 0.8, and the second group's log odds are scaled by 0.4."""
    draw = on_synthetic_pages(search_design("participant", rng), Truth(slope=1.2), rng)
    log_odds = draw.log_odds - draw.scores(FEATURES[1]) + 0.8 * draw.scores(FEATURES[2])
    scale = np.where(draw.design["group"], 0.4, 1)
    return replace(draw, log_odds=scale * log_odds, mattering=tuple(FEATURES[:3]))


def participants_in(header: str, pattern: str, _: Pages, rng: Rng) -> Draw:
    """The table has no sessions, and the participants' column has an unusual header."""
    draw = on_synthetic_pages(
        search_design("participant", rng).drop(columns="session"), SHARED, rng
    )
    names = draw.design["participant"].map(pattern.format)
    return replace(draw, columns={"participant": None, header: names})


def few_raters(_: Pages, rng: Rng) -> Draw:
    return on_synthetic_pages(three_against_three(), SHARED, rng)


def group_of_one(_: Pages, rng: Rng) -> Draw:
    """Two groups have 6 participants each, and a third has one."""
    design = search_design("participant", rng, participants=13)
    return on_synthetic_pages(design.assign(group=design["participant"] // 6), SHARED, rng)


def five_groups_of_five(_: Pages, rng: Rng) -> Draw:
    """Five topics have five queries each. Their rates vary by SD 0.7, and their slopes by 0.3."""
    design = search_design("topic", rng, groups=5, topics=25, sessions=5, pages=375)
    queries = design["topic"]
    draw = on_synthetic_pages(design.assign(topic=design["group"]), SHARED, rng)
    rates, slopes = random_effect(queries, 0.7, rng), random_effect(queries, 0.3, rng)
    draw = draw.plus(rates + slopes * draw.scores())
    return replace(draw, columns={"query": queries.map("query {}".format)})


def by_experience(truth: Truth, _: Pages, rng: Rng) -> Draw:
    """The context is a number from 1 to 5 for each participant."""
    draw = of_search("participant", truth, groups=5)(None, rng)
    return replace(draw, columns={CONTEXT: draw.design["group"] + 1})


def topics_vary_in_trend(_: Pages, rng: Rng) -> Draw:
    """Each of 12 topics has a trend over five stages, with mean 0 and SD 0.25 for one step."""
    draw = on_synthetic_pages(many_topics_design(12, "stage", rng, groups=5), SHARED, rng)
    return draw.plus(group_positions(draw.design) * random_effect(draw.design["topic"], 1, rng))


def latin_square(difference: float, _: Pages, rng: Rng) -> Draw:
    """Forty people, who differ greatly, each do ten tasks under five conditions in rotation.

    Each person and each task also reacts to each condition in its own way. The last condition adds
    `difference`.
    """
    people, tasks = np.divmod(np.arange(400), 10)
    groups = (people + tasks) % 5
    design = pd.DataFrame({"participant": people, "page": tasks, "group": groups})
    levels = random_effect(people, 3, rng) + random_effect(tasks, 1, rng)
    reactions = sum(random_effect(5 * unit + groups, 0.4, rng) for unit in (people, tasks))
    return Draw(design, levels + reactions + difference * (groups == 4), ())


def two_contexts(interaction: float, _: Pages, rng: Rng) -> Draw:
    """One context differs between participants and one within, and each adds 0.8 in log odds.

    The effects are those on the marginal log odds, which are what `effects` compares.
    """
    design = search_design("session", rng)
    within, between = design["group"].to_numpy(), rng.permutation(30)[design["participant"]] % 2
    marginal = -1.5 + 0.8 * within + 0.8 * between + interaction * within * between
    cells, cell = np.unique(marginal, return_inverse=True)
    intercepts = np.array([intercept_for(float(expit(log_odds))) for log_odds in cells])
    draw = on_synthetic_pages(design, SHARED, rng).plus(intercepts[cell])
    return replace(draw, columns={"device": np.where(between, "phone", "desk")})


@cache
def intercept_for(rate: float, truth: Truth = SHARED) -> float:
    """What must be added to the log odds of `truth` for this share of relevant judgements."""
    scores, noise, weights = truth.quadrature()
    log_odds = truth.intercept + truth.slope * scores + noise
    return float(brentq(lambda added: weights @ expit(added + log_odds) - rate, -20, 20))


def _real(draw: Maker, *false_claims: str, **options: object) -> NullStudy:
    study = Study(draw, options or {"by": CONTEXT}, has_real_pages=True)
    return NullStudy(study, false_claims or ("rate", "preference"))


_WITH_TREND = ("rate", "preference", "trend")

NULL_STUDIES: dict[str, NullStudy] = {
    "by_participant": _real(of_thesis("participant")),
    "by_session": _real(of_thesis("session")),
    "by_judgement": _real(of_thesis("stage", groups=3), *_WITH_TREND, **ordered(3)),
    "groups_of_6_and_18": _real(groups_of_6_and_18),
    "eight_by_participant": _real(of_thesis("participant", participants=8)),
    "eight_by_session": _real(of_thesis("session", participants=8)),
    "topics_own_pages": _real(
        of_thesis("topic", replace(SHARED, page_sd=1.5), groups=4, pages=160), **BY_TOPIC
    ),
    "different_clicks": _real(different_clicks, "preference"),
    "own_reactions": _real(own_reactions),
    "one_rater": _real(
        of_thesis(
            "topic",
            replace(SHARED, taste_sd=0, session_sd=0),
            groups=4,
            participants=1,
            judgements=600,
        ),
        **BY_TOPIC,
    ),
    "all_judge_all": _real(of_thesis("participant", judgements=44, pages=44)),
    "shared_hosts": NullStudy(Study(shared_hosts, BY_TOPIC)),
    "confounded": _real(confounded),
    "rare_relevance": _real(of_thesis("session", replace(SHARED, intercept=-3))),
    "real_hosts": _real(real_hosts),
    **{
        f"topics_{topics}": NullStudy(Study(partial(topics_suit_systems, topics)))
        for topics in (4, 6, 8, 12, 24, 50)
    },
    "unequal_shares": NullStudy(Study(unequal_shares)),
    "missing_values": NullStudy(Study(missing_values), ("preference",)),
    "middling_is_best": NullStudy(Study(middling_is_best), ("preference",)),
    "noisier_group": NullStudy(Study(noisier_group), ("rate", "weights")),
    "response_ids": NullStudy(Study(partial(participants_in, "ResponseId", "R_2fKx9Lq{:03}Zb7Tn"))),
    "email_addresses": NullStudy(Study(partial(participants_in, "email", "user{}@example.org"))),
    "three_against_three": NullStudy(Study(few_raters)),
    "group_of_one": NullStudy(Study(group_of_one), ("rate", "preference", "contrast")),
    "five_groups_of_five": NullStudy(Study(five_groups_of_five, BY_TOPIC)),
    "trend_between": NullStudy(Study(partial(by_experience, SHARED)), _WITH_TREND),
    # The topics' trends add noise to the outer stages, and so flatten their marginal slopes.
    "trend_by_topic": NullStudy(Study(topics_vary_in_trend, ordered(5)), ("rate", "trend")),
    "reference": NullStudy(
        Study(of_search("participant", groups=4), AGAINST_CONTROL),
        ("rate", "preference", "contrast"),
    ),
    "latin_square": NullStudy(
        Study(partial(latin_square, 0.0), AGAINST_CONTROL, "seconds", has_features=False),
        ("rate", "contrast"),
    ),
    "interaction": NullStudy(
        Study(partial(two_contexts, 0.0), INTERACTION, has_features=False), ("interaction",)
    ),
    **{
        f"{outcome}_by_{unit}": NullStudy(Study(of_search(unit), outcome=outcome))
        for outcome in ("grade", "seconds", "clicks")
        for unit in ("participant", "session")
    },
    **{
        f"task_seconds_by_{unit}": NullStudy(
            Study(of_search(unit), outcome="task_seconds", has_features=False), ("rate",)
        )
        for unit in ("participant", "session")
    },
}
