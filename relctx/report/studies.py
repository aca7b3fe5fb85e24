"""A study in words: its size, its threshold, and the choices that its runs made."""

from collections.abc import Iterable, Iterator

from relctx.contexts.data.folding import CONTENT
from relctx.contexts.runs.freshness import Check, Result
from relctx.output.text import counted, listed
from relctx.report.evidence import Evidence
from relctx_studies.grouping.groups import document_keys
from relctx_studies.values import natural_order
from relctx_warehouse.judgements import Study

_GRADES_NAMED = 8
_CONTEXTS_NAMED = 8
_ANALYSES = {"effects": "the effects", "contexts": "the gains", "impact": "the tests of prediction"}
_DEFAULTS = {
    "where": "all judgements",
    "relevant": "the study's own threshold",
    "features": "all features",
    "fold_by": "only identical pages kept in one fold",
    "adjust": "no adjustment",
    "cluster": "no further clusters",
    "outcome": "the binary judgement as the outcome",
}


def selections(evidence: Evidence, study: str) -> list[list[Result]]:
    """A study's main results, divided by the judgements and the threshold that they used.

    The selection with the most results comes first. The summary describes that one.
    """
    found: dict[tuple[object, object], list[Result]] = {}
    for result in evidence.main:
        if result.study == study:
            key = result.settings.get("where"), result.settings.get("relevant")
            found.setdefault(key, []).append(result)
    return sorted(found.values(), key=len, reverse=True)


def study_line(evidence: Evidence, name: str) -> str:
    result = selections(evidence, name)[0][0]
    study = result.groups.splitter.study
    line = size(study)
    if result.exclusions and result.exclusions.judgements:
        line += f", after {result.exclusions.judgements:,} were left out"
    return f"{line}; {rate(study):.0f}% are “relevant” ({grades(study, is_relevant=True)})."


def size(study: Study) -> str:
    """As in "824 judgements of 569 pages by 24 participants"."""
    judged = study.judged
    pages = counted(document_keys(judged).nunique(), "page")
    text = f"{counted(len(judged), 'judgement')} of {pages}"
    if participants := judged["participant"].nunique():
        text += f" by {counted(participants, 'participant')}"
    return text


def rate(study: Study) -> float:
    return 100 * float(study.judged["relevant"].astype(float).mean())


def grades(study: Study, *, is_relevant: bool) -> str:
    """The grades on one side of the threshold, as in "grade 4 or 5"."""
    judged = study.judged
    found = judged["grade"][judged["relevant"].astype(bool) == is_relevant].dropna().unique()
    names = sorted(found, key=natural_order)
    if len(names) > _GRADES_NAMED:
        return f"{len(names):,} grades, from {names[0]} to {names[-1]}"
    if len(names) < 2:
        return f"grade {names[0]}" if names else "no grade"
    return f"grade {', '.join(names[:-1])} or {names[-1]}"


def options_in_words(result: Result) -> dict[str, str]:
    """A phrase for each option of a run that is not at its default. Each can follow "with"."""
    settings, words = result.settings, {}
    if settings.get("where"):
        words["where"] = f"only the judgements that satisfy “{settings['where']}”"
    if settings.get("relevant"):
        relevant = grades(result.groups.splitter.study, is_relevant=True)
        words["relevant"] = f"{relevant} counted as relevant"
    if settings.get("features"):
        words["features"] = f"only the features {listed(settings['features'])}"
    if settings.get("fold_by", CONTENT) != CONTENT:
        words["fold_by"] = f"the pages of each {settings['fold_by']} kept in one fold"
    if settings.get("adjust"):
        words["adjust"] = f"groups compared within levels of {listed(settings['adjust'])}"
    if settings.get("cluster"):
        words["cluster"] = f"judgements also clustered by {listed(settings['cluster'])}"
    if settings.get("outcome") == "grade":
        words["outcome"] = "the ordered grade as the outcome"
    return words


def check_in_words(check: Check) -> str:
    """How a check differs from its main result, as a phrase that can follow "with"."""
    own, main = (_DEFAULTS | options_in_words(each) for each in (check.result, check.main))
    return ", and ".join(own[name] for name in own if own[name] != main[name]) or check.description


def named_results(results: Iterable[Result]) -> str:
    """As in "the effects (whole study and phase) and the gains (topic)"."""

    def names() -> Iterator[str]:
        for command, own in contexts.items():
            yield f"{_ANALYSES.get(command, command)} ({listed(list(own), most=_CONTEXTS_NAMED)})"

    contexts: dict[str, dict[str, None]] = {}
    for result in results:
        name = "whole study" if result.context == "all" else result.context
        contexts.setdefault(result.command, {})[name] = None
    return listed(list(names()))
