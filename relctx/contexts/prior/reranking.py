"""TREC runs, and adding a document prior to their scores."""

import logging
import math

import numpy as np
import pandas as pd

from relctx.learning.arrays import Floats
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, load, refuse_bad_rows

log = logging.getLogger("relctx")

_LEAST_PRIOR = 1e-12


def read_run(path: PathLike) -> pd.DataFrame:
    """The `topic`, `docno`, `score` and `tag` of each line. The rank is dropped, because
    evaluators ignore it."""
    file = load(path)
    rows: dict[tuple[str, str], tuple[float, str]] = {}
    bad_rows = []
    for line, fields in enumerate(map(str.split, file.text.split("\n")), 1):
        if not fields:
            continue
        if len(fields) != 6:
            bad_rows.append(BadRow(line, f"it has {len(fields)} fields, not 6"))
        elif not math.isfinite(score := _number(fields[4])):
            bad_rows.append(BadRow(line, f'the score "{fields[4]}" is not a finite number'))
        elif (key := (fields[0], fields[2])) in rows:
            bad_rows.append(BadRow(line, f"topic {fields[0]} has {fields[2]} already"))
        else:
            rows[key] = score, fields[5]
    advice = 'Give --rerank a TREC run, of lines such as "201 Q0 doc-17 1 -4.2 bm25".'
    refuse_bad_rows(file.name, bad_rows, advice)
    if not rows:
        raise InputError(f"{file.name}: the file is empty.\n{advice}")
    return pd.DataFrame(
        [(*key, *rest) for key, rest in rows.items()], columns=["topic", "docno", "score", "tag"]
    )


def add_priors(run: pd.DataFrame, priors: Floats, weight: float) -> pd.DataFrame:
    """Add `weight` times the log prior to each score, and rank the run again.

    A document without a prior gets the mean log prior of the others, so that on average it moves
    neither up nor down.
    """
    is_unknown = np.isnan(priors)
    if is_unknown.all():
        first = ", ".join(run["docno"][:3])
        raise InputError(
            f"No document of the run is a stored page. Its first ids are: {first}\n"
            "Add them with `relctx extract`."
        )
    logs = np.log(np.maximum(priors, _LEAST_PRIOR))
    if is_unknown.any():
        logs[is_unknown] = logs[~is_unknown].mean()
        log.warning(
            f"{is_unknown.sum()} of the run's {len(run)} lines name no stored page, such as "
            f"{run['docno'][is_unknown].iloc[0]}. They get the mean log prior."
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
    return ranked.drop(columns="position").reset_index(drop=True)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
