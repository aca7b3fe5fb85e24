"""Scoring runs on each topic under each judge's labels, with ir_measures."""

import logging
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import ir_measures
import numpy as np
import pandas as pd

from relctx.contexts.effects.outcome import is_low_best
from relctx.contexts.judges.labels import Labels, Scale
from relctx.contexts.judges.panel import Panel
from relctx.contexts.judges.run_files import run_files
from relctx.contexts.prior.reranking import refuse_bad_run, run_lines
from relctx.learning.arrays import Floats, Integers
from relctx.output.text import listed
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, TableFile
from relctx_studies.values import natural_order, spelling_key

log = logging.getLogger("relctx")

_LARGEST_GRADE = 1_000
_LARGEST_PARAMETER = 2**31 - 1

Run = dict[str, dict[str, float]]
"""The score of each document for each topic. A topic goes by its number in the study."""


@dataclass(frozen=True)
class TopicScores:
    """A row for each system and a column for each topic, with NaN for a topic without labels."""

    scores: Floats
    judged_shares: Floats
    """The share of the documents above the measure's cut-off that have a label."""

    @property
    def has_topic(self) -> np.ndarray:
        return np.asarray(~np.isnan(self.scores[0]))


@dataclass(frozen=True)
class Scored:
    measure: str
    systems: list[str]
    reference: TopicScores
    judges: dict[str, TopicScores]


def parse_measure(text: str) -> Any:
    """The measure that ir_measures spells so. It must be one that can be computed here."""
    try:
        measure: Any = ir_measures.parse_measure(text)
        measure.validate_params()
        for name in measure.params.keys() & {"cutoff", "rel"}:
            if not 1 <= measure[name] <= _LARGEST_PARAMETER:
                raise ValueError(f"its {name} is out of range")
        if not isinstance(measure.aggregator(), ir_measures.MeanAgg):
            raise ValueError("it is not a mean over topics")
        ir_measures.calc_aggregate([measure], {"1": {"page": 1}}, {"1": {"page": 1.0}})
    except Exception as error:  # ir_measures checks its input with many kinds of exception.
        cause = str(error).partition("\n")[0].rstrip(".") or "ir_measures cannot compute it"
        raise InputError(
            f'--measure is "{text}": {cause}.\n'
            'Spell it as ir_measures does, as in nDCG@10, "AP(rel=2)" or "P(rel=2)@10".'
        ) from None
    return measure


def score_runs(
    paths: Sequence[PathLike], measure_name: str, panel: Panel, judges: Mapping[str, Labels]
) -> Scored:
    """Score each system under the reference's labels, and under each judge's."""
    measure, gains = parse_measure(measure_name), _gains(panel.scale)
    _compare_thresholds(measure, gains, panel.scale)
    if not panel.items.topic_names:
        raise InputError(
            "--runs needs the judgements' topics, and the study has none.\n"
            "Import it with --column topic=NAME."
        )
    scorers = [_Scorer(measure, panel, each, gains) for each in (panel.reference, *judges.values())]
    sources, results = [], []
    for file_name, tag, run in _runs(paths, panel.items.topic_names):
        tops = {topic: _top(ranked, measure.params.get("cutoff")) for topic, ranked in run.items()}
        if _sees_only_top(measure):
            run = {topic: {page: run[topic][page] for page in top} for topic, top in tops.items()}
        sources.append((file_name, tag))
        results.append([scorer.score(run, tops) for scorer in scorers])
    names = _system_names(sources)
    order = sorted(range(len(names)), key=lambda system: natural_order(names[system]))
    by_judge = np.array(results)[order].transpose(1, 2, 0, 3)
    systems = [names[system] for system in order]
    _check_matched(systems, by_judge[:, 1], panel)
    reference, *others = (TopicScores(*tables) for tables in by_judge)
    return Scored(str(measure), systems, reference, dict(zip(judges, others, strict=True)))


class _Scorer:
    """Scores runs under one judge's labels. As with trec_eval's -c, a missing topic scores 0."""

    def __init__(self, measure: Any, panel: Panel, labels: Labels, gains: Integers) -> None:
        items = panel.items
        self._topics = len(items.topic_names)
        self._qrels: dict[str, dict[str, int]] = defaultdict(dict)
        columns = items.topics[labels.judged], items.page_names[labels.judged]
        for topic, page, gain in zip(
            *(column.tolist() for column in (*columns, gains[labels.medians()])), strict=True
        ):
            if topic >= 0:
                self._qrels[str(topic)][page] = gain
        self._evaluator = ir_measures.evaluator([measure], dict(self._qrels))

    def score(self, run: Run, tops: Mapping[str, list[str]]) -> Floats:
        """Two rows: each topic's score, and its judged share."""
        rows = np.full((2, self._topics), np.nan)
        for metric in self._evaluator.iter_calc(run):
            if metric.query_id in self._qrels:
                rows[0, int(metric.query_id)] = metric.value
        for topic, labelled in self._qrels.items():
            if top := tops.get(topic):
                rows[1, int(topic)] = len(labelled.keys() & top) / len(top)
        return rows


def _top(ranked: Mapping[str, float], cutoff: int | None) -> list[str]:
    """The first documents in trec_eval's order. ir_measures' `Judged` breaks ties the other way."""
    single = array("f", ranked.values())
    return [page for _, page in sorted(zip(single, ranked, strict=True), reverse=True)[:cutoff]]


def _sees_only_top(measure: Any) -> bool:
    """Whether trec_eval computes a measure from `_top` alone. A run is then cut once, and not
    sorted whole for each judge."""
    is_cut = measure.NAME in ("nDCG", "P", "R", "AP", "Success") and "cutoff" in measure.params
    return is_cut and measure.params.keys() <= {"cutoff", "rel"}


def _runs(paths: Sequence[PathLike], topic_names: list[str]) -> Iterator[tuple[str, str, Run]]:
    """The file, the tag and the results of each system, for the study's topics."""
    numbers = {spelling_key(name): str(number) for number, name in enumerate(topic_names)}
    for file in run_files(paths):
        for tag, by_topic in _read(file).items():
            run: Run = {}
            for text, ranked in by_topic.items():
                topic = numbers.get(spelling_key(text))
                if topic in run:
                    raise InputError(
                        f"{file.name}: the run {tag} spells the topic {text} in two ways.\n"
                        "Give it one spelling."
                    )
                if topic is not None:
                    run[topic] = ranked
            if not run:
                raise InputError(
                    f"{file.name}: the run {tag} has none of the study's topics.\n"
                    f"It has: {listed(list(by_topic), most=3)}\n"
                    f"The study has: {listed(topic_names, most=3)}\nGive the runs of this study."
                )
            yield file.name, tag, run


def _read(file: TableFile) -> dict[str, dict[str, dict[str, float]]]:
    """A file's scores, by tag, topic and document."""
    runs: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    bad_rows: list[BadRow] = []
    for line, topic, page, score, tag in run_lines(file, bad_rows):
        ranked = runs[tag][topic]
        if page in ranked:
            bad_rows.append(BadRow(line, f"topic {topic} has {page} already"))
        ranked[page] = score
    refuse_bad_run(file, bad_rows, "--runs", is_empty=not runs)
    return runs


def _system_names(sources: Sequence[tuple[str, str]]) -> list[str]:
    """A system goes by its tag. Where files share a tag, it goes by its file's name or path."""
    spellings = [
        (tag, PurePath(file).name, file, f"{file}: {tag}", f"{file}: {tag} ({number})")
        for number, (file, tag) in enumerate(sources, 1)
    ]
    uses = Counter(name for names in spellings for name in set(names))
    return [next(name for name in names if uses[name] == 1) for names in spellings]


def _gains(scale: Scale) -> Integers:
    """Each grade as qrels would have it. Labels without an order are 1 if relevant, or else 0."""
    numbers = scale.numbers
    if numbers is None:
        return scale.is_relevant.astype(np.int64)
    is_unfit = (numbers != numbers.round()) | (np.abs(numbers) > _LARGEST_GRADE)
    if is_unfit.any():
        raise InputError(
            f"--runs needs whole grades of at most {_LARGEST_GRADE:,}, and the study has the grade "
            f"{scale.names[is_unfit.argmax()]}.\nRound the grades, and import them again."
        )
    if is_low_best(numbers, scale.is_relevant):
        raise InputError(
            "--runs needs a scale on which higher is better, and this study's relevant grades are "
            "its lowest.\nReverse the grades, and import them again."
        )
    return numbers.astype(np.int64)


def _compare_thresholds(measure: Any, gains: Integers, scale: Scale) -> None:
    """Say so if a binary measure counts other grades as relevant than the study does."""
    is_binary = "rel" in measure.SUPPORTED_PARAMS and "rel" not in measure.params
    if is_binary and scale.is_relevant.any() and (lowest := gains[scale.is_relevant].min()) > 1:
        log.warning(
            f"{measure} counts the grade 1 as relevant, as trec_eval does. For this study's "
            f'threshold, give --measure "{measure(rel=int(lowest))}".'
        )


def _check_matched(systems: list[str], judged_shares: Floats, panel: Panel) -> None:
    """Refuse runs that name their documents in another way than the judgements do."""
    is_unjudged = pd.Series(~np.nan_to_num(judged_shares).any(axis=(0, 2)), systems)
    if is_unjudged.all():
        raise InputError(
            "No run has a judged document among those that the measure counts.\nThe judgements "
            f"name documents as in: {', '.join(panel.items.page_names[:3])}\n"
            "Give runs that name them in the same way."
        )
    if is_unjudged.any():
        unjudged = listed(is_unjudged.index[is_unjudged].tolist(), most=5)
        log.warning(f"These runs have no judged document among those that count: {unjudged}.")
