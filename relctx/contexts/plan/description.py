"""A planned study that has no pilot: a synthetic search study, described by a few numbers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import logit

from relctx.arguments import require_at_least, require_one_of
from relctx.contexts.effects.inference.scores import Scores
from relctx.contexts.effects.inference.screening import MOST_GROUPS
from relctx.contexts.effects.questions import Question
from relctx.contexts.effects.term import Term
from relctx.contexts.plan.layout import Layout
from relctx.contexts.plan.simulation import Population
from relctx.learning.arrays import Floats, Integers
from relctx.learning.partition import Partition
from relctx_extractors.catalogue import CATALOGUE
from relctx_files.errors import InputError
from relctx_studies.grouping.design import PAGE, PARTICIPANT, SESSION, TOPIC

_CONTEXT = "group"
_LEAST_SESSIONS = 4
_PAGES_PER_TOPIC = 225
_POPULARITY_DECAY = 0.6
"""A topic's page of rank r is clicked in proportion to r to the minus this power. So 24
participants who judge 43 pages each, on four topics, see about 560 different pages."""

_SDS = {PARTICIPANT: 0.6, SESSION: 0.3, TOPIC: 0.5, PAGE: 0.8}
_OUTCOMES = ("relevant", "grade", "time")
_USUAL_TIME_SD = 0.9
_LARGEST_TIME_SD = 3


@dataclass(frozen=True)
class Description:
    term: Term
    is_within: bool
    """Whether each participant has sessions in all groups. Otherwise each is in one group."""
    judgements: int
    """Those of each participant."""
    topics: int
    features: int
    fixed: frozenset[str]
    population: Population

    @classmethod
    def of(
        cls,
        question: Question,
        settings: Mapping[str, Any],
        *,
        design: str | None = None,
        judgements: int | None = None,
        groups: int | None = None,
        topics: int | None = None,
        time_sd: float | None = None,
    ) -> Self:
        """Check the options, and fill in the defaults. `settings` are those of `effects`."""
        require_one_of("design", design or "between", ("between", "within"))
        require_at_least(1, topics=topics)
        if settings["outcome"] not in _OUTCOMES:
            raise InputError(
                f'--outcome is "{settings["outcome"]}", and there is no pilot with that column.\n'
                f"Give a pilot with --by, or one of: {', '.join(_OUTCOMES)}."
            )
        for unit in settings["fixed"]:
            require_one_of("fixed", unit, _SDS)
        require_at_least(_LEAST_SESSIONS, judgements=judgements)
        term = _term(question, groups, settings["reference"])
        has_contrast = term.reference is not None and not question.needs.features
        values = _values(
            settings["outcome"], time_sd, compares_means=has_contrast or bool(term.factors)
        )
        return cls(
            term,
            design == "within",
            40 if judgements is None else judgements,
            topics or 4,
            len(CATALOGUE) if question.needs.features else 1,
            frozenset(settings["fixed"]),
            Population.with_outcomes_like(values, _SDS),
        )

    def sessions(self, participants: int) -> int:
        """Each participant's: enough for every topic to be searched in every group.

        Within participants, every group has equally many.
        """
        groups = len(self.term.groups)
        blocks = max(1, participants // groups)
        sessions = max(_LEAST_SESSIONS, math.ceil(self.topics / blocks))
        if self.is_within:
            sessions = groups * math.ceil(sessions / groups)
        if sessions > self.judgements:
            raise InputError(
                f"Each of {participants} participants needs {sessions:,} sessions to cover the "
                f"topics and groups, but makes only {self.judgements} judgements.\n"
                "Give more --judgements, or fewer --topics or --groups."
            )
        return sessions

    @property
    def usable_features(self) -> Integers:
        """The features in which an effect may be planted."""
        return np.arange(self.features)

    def draw(self, participants: int, rng: np.random.Generator) -> Layout:
        """A study of so many participants. Its features are independent of each other.

        The participants come in blocks, with as many members as there are groups. A block's members
        search on the same topics, and the blocks take the topics in turn.
        """
        sessions, groups = self.sessions(participants), len(self.term.groups)
        lengths = np.array([len(part) for part in np.array_split(range(self.judgements), sessions)])
        pages_per_topic = max(_PAGES_PER_TOPIC, lengths.max())
        log_popularity = -_POPULARITY_DECAY * np.log(np.arange(1, pages_per_topic + 1))
        # Sorting by popularity plus Gumbel noise draws pages without replacement.
        noise = rng.gumbel(size=(participants, sessions, pages_per_topic))
        clicked = rng.permuted(np.argsort(-(log_popularity + noise))[..., : lengths.max()], axis=2)

        turns = np.add.outer(np.arange(participants), np.arange(sessions)) % sessions
        is_judged = np.arange(lengths.max()) < lengths[turns][..., None]
        person, session, _ = np.nonzero(is_judged)
        topic = (person // groups * sessions + session) % self.topics
        units = {
            PARTICIPANT: Partition(person),
            SESSION: Partition(person * sessions + session),
            TOPIC: Partition(topic),
            PAGE: Partition(topic * pages_per_topic + clicked[is_judged]),
        }
        features = rng.normal(size=(units[PAGE].size, self.features))
        scores = Scores.of_table(features, units[PAGE].labels)
        return Layout(self.term, self._groups(person, session), units, self.fixed, scores)

    def _groups(self, person: Integers, session: Integers) -> Integers:
        """Each judgement's group. An interaction's second context varies within participants."""
        groups = len(self.term.groups)
        if self.is_within:
            return (person + session) % groups
        if not self.term.factors:
            return person % groups
        first, second = (len(factor.groups) for factor in self.term.factors)
        return person % first * second + (person // first + session) % second


def _values(outcome: str, time_sd: float | None, *, compares_means: bool) -> Floats:
    """Equally likely values of the outcome. A time is log-logistic, with a median of 20."""
    if outcome != "time":
        if time_sd is not None:
            raise InputError("--time-sd describes a time.\nLeave it out, or give --outcome time.")
        return np.arange(5.0 if outcome == "grade" else 2.0)
    advice = "Give --time-sd, the standard deviation of the times' natural logarithms, such as 1"
    if time_sd is None and compares_means:
        raise InputError(
            "This test compares mean times, so its power depends on how skewed they are.\n"
            f"{advice}, or give a pilot with --by."
        )
    time_sd = _USUAL_TIME_SD if time_sd is None else time_sd
    if not 0 < time_sd <= _LARGEST_TIME_SD:
        raise InputError(f"--time-sd is {time_sd}.\n{advice}, and at most {_LARGEST_TIME_SD}.")
    logarithms = logit(np.linspace(0.0005, 0.9995, 1000))
    return np.asarray(20 * np.exp(time_sd * logarithms / logarithms.std()))


def _term(question: Question, count: int | None, references: Mapping[str, str]) -> Term:
    """What a question is asked of: the whole study, groups named 1, 2 and so on, or a crossing."""
    least = question.needs.groups if question.needs.steps else 2
    require_at_least(least, groups=count)
    count = count or least
    if count > MOST_GROUPS:
        raise InputError(f"--groups is {count}.\nGive at most {MOST_GROUPS}.")
    names, places = [str(number + 1) for number in range(count)], list(range(count))
    for context, group in references.items():
        if context != _CONTEXT or group.strip() not in names:
            raise InputError(
                f'--reference is "{context}={group}", but without a pilot the context is called '
                f"{_CONTEXT}, and its groups 1 to {count}.\nGive --reference {_CONTEXT}=1."
            )
    reference = references[_CONTEXT].strip() if references else None
    term = Term(_CONTEXT, names, places, list(map(float, places)), reference)
    factors = (
        replace(term, places=np.repeat(places, 2).tolist()),
        Term("task", ["A", "B"], [0, 1] * count),
    )
    cells = [f"{group}, {task}" for group in names for task in factors[1].groups]
    crossing = Term(f"{_CONTEXT}*task", cells, list(range(len(cells))), factors=factors)
    return next(filter(question.is_asked, (Term("all", ["all"], [0]), term, crossing)))
