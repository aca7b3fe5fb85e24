"""A group's result as the rows that are stored and returned."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.votes import INTERACTION
from relctx.contexts.protocol.results import GroupResult
from relctx_warehouse.runs import Columns

_RESULTS = {
    "category": object,
    "documents": int,
    **dict.fromkeys(["gain", "ci_low", "ci_high", "p_value", "p_adjusted"], float),
    "significant": bool,
    "thesis_gain": float,
    "thesis_significant": bool,
    **dict.fromkeys(["note", "features"], object),
    **dict.fromkeys(["q_value", "accuracy", "true_positive_rate", "true_negative_rate"], float),
    **dict.fromkeys(["auc", "thesis_cutoff", "detectable_gain", "averaging_gain"], float),
}


def gains_frame(columns: Columns) -> pd.DataFrame:
    types = dict.fromkeys(["study", "context", "group"], object) | _RESULTS
    return pd.DataFrame(columns, columns=list(types)).astype(types)


def group_tables(
    documents: Documents, result: GroupResult, averaging_gain: float | None
) -> dict[str, Columns]:
    """By the name of each table in the warehouse. `document` is a position in `documents`."""
    rows = list(_gains(documents, result))
    for row in rows:
        row["averaging_gain"] = averaging_gain if row["category"] == INTERACTION else None
    tables: dict[str, Columns] = {
        "gains": {name: [row.get(name) for row in rows] for name in _RESULTS}
    }
    if result.splits is None:
        return tables
    features = [
        (category, j) for category, columns in documents.categories.items() for j in columns
    ]
    tables["selections"] = {
        "category": [category for category, _ in features],
        "feature": [documents.names[j] for _, j in features],
        "selection_rate": [result.selection_rates[documents.names[j]] for _, j in features],
    }
    categories, size = [gain.category for gain in result.gains], len(documents.labels)
    folds = int(result.splits.folds.max()) + 1
    tables["splits"] = {
        "category": categories,
        "folds": [folds] * len(categories),
        **{measure: scores.tolist() for measure, scores in result.splits.scores.items()},
    }
    tables["predictions"] = {
        "category": np.repeat(categories, size).tolist(),
        "document": list(range(size)) * len(categories),
        "relevant": (documents.labels == 1).tolist() * len(categories),
        "folds": (result.splits.folds + 1).tolist() * len(categories),
        "probabilities": np.concatenate(result.splits.probabilities.round(9)).tolist(),
    }
    return tables


def _gains(documents: Documents, result: GroupResult) -> Iterator[dict[str, Any]]:
    for gain in result.gains:
        yield {
            "category": gain.category,
            "documents": len(documents.labels),
            **(asdict(gain.held_out) if gain.held_out else {"significant": False}),
            **(asdict(gain.thesis) if gain.thesis else {"thesis_significant": False}),
            "note": gain.note,
            "features": ", ".join(gain.features) or None,
            "detectable_gain": result.detectable_gain,
        }
