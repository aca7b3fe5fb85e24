"""Recognising the columns that may hold a study's participants."""

import re

import numpy as np
import pandas as pd

from relctx_warehouse.judgements import Study

PEOPLE = (
    *("participant", "user", "worker", "assessor", "annotator", "judge", "rater", "respondent"),
    *("searcher", "labeler", "labeller", "coder", "evaluator", "reviewer", "turker", "person"),
    *("subject", "subj", "student", "prolific", "mturk", "mturk_worker"),
)
ID_WORDS = ("id", "pid", "no", "nr", "num", "number", "code", "name")
DOUBTFUL_HEADERS = ("subject", "person", "student", "prolific", "mturk", "pid", "uid")
"""These may hold something else, such as a school subject, a yes or no, or a passage's id."""

_ID_WORD = "id|pid|uid|uuid|guid|code|key|token|hash"
_PERSON = "|".join([*PEOPLE, "volunteer", "grader", "contributor"])
_PERSON_HEADER = re.compile(
    rf"(?:\w+_)?(?:{_PERSON})(?:(?:_\w+)?_?(?:{_ID_WORD})|_?(?:{'|'.join(ID_WORDS)}))?"
    r"|who|login|account|nickname|pseudonym|initials|\w+ed_by"
)
_COUNT_HEADER = re.compile(r"(?:n|num|is|same)_.*|.*_(?:per|of)_.*")
_ID_HEADER = re.compile(rf"(?:\w+_)?(?:{_ID_WORD})")
_OTHER_THINGS = re.compile(
    r"(?:(?:sub)?topic|task|query|question|q|doc|document|page|passage|snippet|item|article|news"
    r"|image|file|url|site|host|domain|source|collection|dataset|category|class|type|result|serp"
    r"|rank|position|system|sys|run|model|prompt|engine|ranker|interface|ui|layout|version|variant"
    r"|condition|cond|arm|group|treatment|context|level|stage|phase|step|block|batch|round|trial"
    r"|wave|day|week|month|year|date|time|age|device|browser|screen|language|country)s?(?:id|no)?"
)
"""Words by which a header, or the ids themselves, say that they number something else."""
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d_])[\w-]+")
_MEASURE = re.compile(r"[\d_-]+(?:e-?\d+|[^\W\d_]{1,3}|x\d+|T[\d-]+Z?)")
"""A text such as 1e-05, 30s, 2nd or 800x600, which has letters and digits and yet is no id."""
_LEAST_IDS = 6
"""Fewer codes than this, under a header that does not speak of people, are a study's conditions."""
_IDS_EXAMINED = 200


def possible_participants(study: Study) -> list[str]:
    """The contexts that might hold the participant, in a study that has not settled who judged.

    Such a context holds ids, and its usual id has judged several pages.
    """
    if study.is_anonymous or study.rows["participant"].notna().any():
        return []
    settled = {*study.roles.values(), *study.features, *study.derived}
    pages = study.judged["page"]
    return [
        name
        for name in study.contexts
        if name not in settled and _might_hold_people(study.contexts[name][pages.index], pages)
    ]


def _might_hold_people(cells: pd.Series, pages: pd.Series) -> bool:
    numbers, values = pd.factorize(cells)
    if not _are_ids(str(cells.name), values[:_IDS_EXAMINED].tolist()):
        return False
    pages_judged = pages[numbers >= 0].groupby(numbers[numbers >= 0]).nunique()
    return bool(np.median(pages_judged.to_numpy()[numbers[numbers >= 0]]) > 1)


def _are_ids(header: str, values: list[str]) -> bool:
    """Whether the header speaks of people, or the values are codes of nothing that is named."""
    if len(values) < 2 or {value.lower() for value in values} <= {"0", "1", "yes", "no"}:
        return False
    is_numbered = _holds_for_most(re.compile(r"\d+"), values)
    is_coded = _holds_for_most(_CODE, values) and not _holds_for_most(_MEASURE, values)
    if header in DOUBTFUL_HEADERS:
        return is_numbered or is_coded
    if _PERSON_HEADER.fullmatch(header) and not _COUNT_HEADER.fullmatch(header):
        return True
    words = re.findall(r"[^\W\d_]+", header)
    stems = {re.sub(r"[\d_-].*", "", value).lower() for value in values}
    if any(map(_OTHER_THINGS.fullmatch, [*words, *stems] if len(stems) == 1 else words)):
        return False
    has_ids = is_coded or (is_numbered and _ID_HEADER.fullmatch(header) is not None)
    return has_ids and len(values) >= _LEAST_IDS


def _holds_for_most(pattern: re.Pattern[str], values: list[str]) -> bool:
    return 2 * sum(pattern.fullmatch(value) is not None for value in values) > len(values)
