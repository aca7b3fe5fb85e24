"""TREC runs, and adding a document prior to their scores."""

import logging
import math
import sys
from array import array
from collections.abc import Iterator

import numpy as np
import pandas as pd

from relctx.learning.arrays import Floats
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, TableFile, load, refuse_bad_rows
from relctx_studies.importing.logs.trec_lines import refuse_past, trec_lines

log = logging.getLogger("relctx")

MOST_LINES = 8_000_000
"""Enough for 1,000 results for each of MS MARCO's 6,980 development queries."""
_LEAST_PRIOR = 1e-12


def read_run(path: PathLike) -> pd.DataFrame:
    """The `topic`, `docno`, `score` and `tag` of each line."""
    file = load(path)
    lines, scores = array("q"), array("d")
    topics, docnos, tags = [], [], []
    bad_rows: list[BadRow] = []
    for line, topic, docno, score, tag in run_lines(file, bad_rows):
        lines.append(line)
        topics.append(sys.intern(topic))
        docnos.append(docno)
        scores.append(score)
        tags.append(sys.intern(tag))
    columns = {"topic": topics, "docno": docnos, "score": np.asarray(scores), "tag": tags}
    run = pd.DataFrame(columns)
    repeated = run[run.duplicated(["tag", "topic", "docno"])]
    bad_rows += (
        BadRow(lines[position], f"topic {topic} has {docno} already")
        for position, topic, docno in repeated[["topic", "docno"]].itertuples()
    )
    refuse_bad_run(file, bad_rows, "--rerank", is_empty=run.empty)
    return run


def run_lines(
    file: TableFile, bad_rows: list[BadRow]
) -> Iterator[tuple[int, str, str, float, str]]:
    """The number, topic, document, score and tag of each good line. The others go to `bad_rows`.

    As in trec_eval, comments, the rank and any fields after the tag are ignored.
    """
    refuse_past(MOST_LINES, file, "a run")
    for line, fields in trec_lines(file.text):
        if len(fields) < 6:
            bad_rows.append(BadRow(line, f"it has {len(fields)} fields, not 6"))
        elif not math.isfinite(score := _number(fields[4])):
            bad_rows.append(BadRow(line, f'the score "{fields[4]}" is not a finite number'))
        elif len(fields) > 6 and _looks_shifted(fields):
            bad_rows.append(BadRow(line, f"it has {len(fields)} fields, and no clear rank and tag"))
        else:
            yield line, fields[0], fields[2], score, fields[5]


def refuse_bad_run(file: TableFile, bad_rows: list[BadRow], option: str, *, is_empty: bool) -> None:
    advice = f'Give {option} a TREC run, of lines such as "201 Q0 doc-17 1 -4.2 bm25".'
    refuse_bad_rows(file.name, bad_rows, advice)
    if is_empty:
        raise InputError(f"{file.name}: the file is empty.\n{advice}")


def _looks_shifted(fields: list[str]) -> bool:
    """Whether a line's extra fields may come from a space in its topic or document.

    The rank would then be taken for the score, and the score for the tag.
    """
    return not fields[3].isdigit() or math.isfinite(_number(fields[5]))


def add_priors(runs: pd.DataFrame, priors: Floats, weight: float) -> pd.DataFrame:
    """Rerank the run of each tag on its own. `priors` has a value for each line."""
    by_tag = runs.groupby("tag", sort=False)
    reranked = [_reranked(run, priors[by_tag.indices[tag]], weight) for tag, run in by_tag]
    return pd.concat(reranked, ignore_index=True)


def _reranked(run: pd.DataFrame, priors: Floats, weight: float) -> pd.DataFrame:
    """Add `weight` times the log prior to each score, and rank the run again.

    A document without a prior gets the mean log prior of the others, so that on average it moves
    neither up nor down.
    """
    tag = run["tag"].iloc[0]
    is_unknown = np.isnan(priors)
    if is_unknown.all():
        first = ", ".join(run["docno"][:3])
        raise InputError(
            f"No document of the run is a stored page. Its tag is {tag}, and its first ids are: "
            f"{first}\n"
            "Add them with `relctx extract`."
        )
    logs = np.log(np.maximum(priors, _LEAST_PRIOR))
    if is_unknown.any():
        logs[is_unknown] = logs[~is_unknown].mean()
        log.warning(
            f"{tag}: {is_unknown.sum()} of the run's {len(run)} lines name no stored page, such "
            f"as {run['docno'][is_unknown].iloc[0]}. They get the mean log prior."
        )
    ranked = run.assign(
        score=run["score"] + weight * logs,
        tag=run["tag"] + "-prior",
        original_score=run["score"],
        probability=priors,
        position=pd.factorize(run["topic"])[0],
    )
    # Break ties as trec_eval does.
    ranked = ranked.sort_values(["position", "score", "docno"], ascending=[True, False, False])
    ranked.insert(2, "rank", ranked.groupby("topic").cumcount() + 1)
    return ranked.drop(columns="position")


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
