"""Studies with an effect that `effects` should find, and what counts as finding it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import f_oneway

from scripts.simulations.effects.designs import (
    Rng,
    Truth,
    group_positions,
    many_topics_design,
    random_effect,
    search_design,
    three_against_three,
)
from scripts.simulations.effects.null_studies import (
    Pages,
    intercept_for,
    latin_square,
    noisier_group,
    of_search,
    of_thesis,
    two_contexts,
)
from scripts.simulations.effects.pages import FEATURES, synthetic_features
from scripts.simulations.effects.studies import (
    AGAINST_CONTROL,
    BY_TOPIC,
    CONTEXT,
    INTERACTION,
    Draw,
    Study,
    on_synthetic_pages,
    ordered,
)
from scripts.simulations.effects.trials import ALPHA, Scores, Trial, listed

FOUND, ANOVA = "found", "analysis of variance"
_SLOPES_DIFFER = Truth(slope_difference=1)
_RATES_DIFFER = Truth(rate_difference=0.6)


@dataclass(frozen=True)
class PlantedStudy:
    study: Study
    score: Callable[[Trial], Scores]
    """Gives `FOUND`, and whatever else is worth printing."""
    least_power: float | None = None
    most_behind_anova: float | None = None


def alike_topics(topics: int, _: Pages, rng: Rng) -> Draw:
    """The topics differ in difficulty, but add no variance to the difference of slopes."""
    draw = on_synthetic_pages(many_topics_design(topics, "session", rng), _SLOPES_DIFFER, rng)
    return draw.plus(random_effect(draw.design["topic"], 0.5, rng))


def lenient_and_strict_raters(_: Pages, rng: Rng) -> Draw:
    """Three raters accept 85% of the pages on average, and three others 15%."""
    draw = on_synthetic_pages(three_against_three(), Truth(), rng)
    return draw.plus(2 * group_positions(draw.design) * intercept_for(0.85, Truth()))


def five_groups_of_five(_: Pages, rng: Rng) -> Draw:
    """One rater judges 40 pages of each of 25 queries, which vary by SD 0.5 within five topics.

    The outer topics' log odds differ by 1.5.
    """
    pages = np.arange(1000)
    topics, queries = pages // 200, pages // 40
    design = pd.DataFrame({"participant": 0, "topic": topics, "page": pages, "group": topics})
    draw = on_synthetic_pages(design, Truth(rate_difference=1.5, participant_sd=0, taste_sd=0), rng)
    columns = {"participant": None, "query": [f"query {number}" for number in queries]}
    return replace(draw.plus(random_effect(queries, 0.5, rng)), columns=columns)


def swapped_slopes(_: Pages, rng: Rng) -> Draw:
    """Two features have the slopes 1.1 and 0.2 in one group, and 0.2 and 1.1 in the other."""
    truth = Truth(slope=0.65, slope_difference=-0.9)
    draw = on_synthetic_pages(search_design("participant", rng), truth, rng)
    draw = draw.plus((0.65 + 0.9 * group_positions(draw.design)) * draw.scores(FEATURES[1]))
    return replace(draw, mattering=tuple(FEATURES[:2]))


def near_copies(_: Pages, rng: Rng) -> Draw:
    """Five other features have a correlation of 0.95 with the one whose slopes differ."""
    design = search_design("participant", rng)
    features = synthetic_features(design["page"].max() + 1, rng)
    for copy in FEATURES[1:6]:
        features[copy] = 0.95 * features[FEATURES[0]] + np.sqrt(1 - 0.95**2) * features[copy]
    return on_synthetic_pages(design, _SLOPES_DIFFER, rng, features.round(3))


def one_beats_control(_: Pages, rng: Rng) -> Draw:
    """Everyone uses a control and three new interfaces. The last one adds 0.6 to the log odds."""
    draw = of_search("session", Truth(), groups=4)(None, rng)
    return draw.plus(0.6 * (draw.design["group"].to_numpy() == 3))


def significant(question: str, trial: Trial) -> Scores:
    answer = trial.answer(question)
    return {FOUND: answer is not None and bool(answer["significant"])}


def names_feature(trial: Trial) -> Scores:
    answer = trial.answer("preference")
    is_named = answer is not None and trial.draw.mattering[0] in listed(answer["features"])
    return significant("preference", trial) | {"the planted feature is named": is_named}


def beside_anova(group: str, cluster: str, trial: Trial) -> Scores:
    """Also analyse the variance of the clusters' means. For two groups that is a t-test."""
    means = trial.judgements.groupby([group, cluster])[trial.study.outcome].mean()
    p_value = f_oneway(*(clusters for _, clusters in means.groupby(group))).pvalue
    return significant("rate", trial) | {ANOVA: p_value <= ALPHA}


def has_pattern(pattern: str, trial: Trial) -> Scores:
    answer = trial.answer("preference")
    is_found = answer is not None and str(answer["pattern"]) == pattern
    return {FOUND: is_found, "any preference": significant("preference", trial)[FOUND]}


def is_one_finding(trial: Trial) -> Scores:
    """Whether there is exactly one finding, and the planted feature belongs to it."""
    answer = trial.answer("preference")
    findings = [] if answer is None else listed(answer["findings"])
    planted = trial.rows("slopes", context=CONTEXT, feature=trial.draw.mattering[0])
    is_found = len(findings) == 1 and bool(planted["finding"].isin(findings).any())
    return {FOUND: is_found, "any preference": significant("preference", trial)[FOUND]}


def trend_and_rate(trial: Trial) -> Scores:
    return significant("trend", trial) | {"as unordered groups": significant("rate", trial)[FOUND]}


def beats_control(trial: Trial) -> Scores:
    contrast = trial.rows("contrasts", question="rate", group="d", versus="a")
    is_found = bool((contrast["p_adjusted"] <= ALPHA).any())
    return {FOUND: is_found, "any difference": significant("rate", trial)[FOUND]}


def _of_thesis(assigned_by: str, truth: Truth, groups: int = 2) -> Study:
    return Study(of_thesis(assigned_by, truth, groups=groups), has_real_pages=True)


PLANTED_STUDIES = {
    "slopes_by_session": PlantedStudy(_of_thesis("session", _SLOPES_DIFFER), names_feature, 0.945),
    "slopes_by_participant": PlantedStudy(
        _of_thesis("participant", _SLOPES_DIFFER), names_feature, 0.92
    ),
    "slopes_by_stage": PlantedStudy(_of_thesis("stage", _SLOPES_DIFFER, 3), names_feature, 0.81),
    "rates_by_session": PlantedStudy(
        _of_thesis("session", _RATES_DIFFER), partial(significant, "rate"), 0.885
    ),
    "six_topics": PlantedStudy(Study(partial(alike_topics, 6)), names_feature),
    "eight_topics": PlantedStudy(Study(partial(alike_topics, 8)), names_feature),
    "twelve_topics": PlantedStudy(Study(partial(alike_topics, 12)), names_feature, 0.85),
    "three_against_three": PlantedStudy(
        Study(lenient_and_strict_raters, has_features=False),
        partial(beside_anova, CONTEXT, "participant"),
        0.8,
    ),
    "five_groups_of_five": PlantedStudy(
        Study(five_groups_of_five, BY_TOPIC, has_features=False),
        partial(beside_anova, "topic", "query"),
        most_behind_anova=0.1,
    ),
    "weights": PlantedStudy(Study(swapped_slopes), partial(has_pattern, "weights"), 0.8),
    "one_finding": PlantedStudy(Study(near_copies), is_one_finding, 0.8),
    "strength": PlantedStudy(Study(noisier_group), partial(has_pattern, "strength")),
    "trend": PlantedStudy(
        Study(of_search("stage", _RATES_DIFFER, groups=5), ordered(5), has_features=False),
        trend_and_rate,
    ),
    "interaction": PlantedStudy(
        Study(partial(two_contexts, 0.8), INTERACTION, has_features=False),
        partial(significant, "interaction"),
    ),
    "reference": PlantedStudy(
        Study(one_beats_control, AGAINST_CONTROL, has_features=False), beats_control
    ),
    "latin_square": PlantedStudy(
        Study(partial(latin_square, 1.5), outcome="seconds", has_features=False),
        partial(significant, "rate"),
    ),
    "seconds": PlantedStudy(
        Study(
            of_search("participant", Truth(rate_difference=0.8)),
            outcome="seconds",
            has_features=False,
        ),
        partial(beside_anova, CONTEXT, "participant"),
    ),
}
