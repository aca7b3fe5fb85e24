"""A group's result as the rows that are stored and returned."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.votes import INTERACTION
from relctx.contexts.gains.averaging import held_to_control
from relctx.contexts.protocol.results import GroupResult
from relctx_warehouse.runs import Columns


def group_tables(
    documents: Documents, result: GroupResult, averaging_gain: float | None
) -> dict[str, Columns]:
    """A group's part of each stored table. The column `document` is a position in `documents`."""
    gains = pd.DataFrame(_gains(documents, result, averaging_gain))
    if result.splits is not None:
        gains = held_to_control(gains, splits=result.splits.scores["auc"].shape[1])
    tables: dict[str, Columns] = {}
    tables["gains"] = gains.astype(object).where(gains.notna(), None).to_dict("list")
    if result.splits is None:
        return tables
    if result.selection_rates:
        tables["selections"] = _selections(documents, result.selection_rates)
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
        "weight": documents.weights.tolist() * len(categories),
        "relevant": (documents.labels == 1).tolist() * len(categories),
        "folds": (result.splits.folds + 1).tolist() * len(categories),
        "probabilities": np.concatenate(result.splits.probabilities.round(9)).tolist(),
    }
    return tables


def named_rows(
    columns: Columns, label: Mapping[str, str | None], items: pd.DataFrame
) -> pd.DataFrame:
    """Add the group's name to one of its tables, and replace `document` by its page and topic."""
    rows = pd.DataFrame(columns, dtype=object).assign(**label)
    if "document" in rows:
        items = items.iloc[rows.pop("document").tolist()]
        rows["page"] = items["name"].to_numpy()
        rows["page_id"] = items["page_id"].astype("Int64").to_numpy(object, na_value=None)
        rows["topic"] = items["topic"].to_numpy(object)
    return rows


def _selections(documents: Documents, rates: dict[str, float]) -> Columns:
    features = [
        (category, j) for category, columns in documents.categories.items() for j in columns
    ]
    return {
        "category": [category for category, _ in features],
        "feature": [documents.names[j] for _, j in features],
        "selection_rate": [rates[documents.names[j]] for _, j in features],
    }


def _gains(
    documents: Documents, result: GroupResult, averaging_gain: float | None
) -> Iterator[dict[str, Any]]:
    for gain in result.gains:
        yield {
            "category": gain.category,
            "documents": len(documents.labels),
            **(asdict(gain.held_out) if gain.held_out else {"significant": False}),
            **(asdict(gain.thesis) if gain.thesis else {"thesis_significant": False}),
            "note": gain.note,
            "features": ", ".join(gain.features) or None,
            "detectable_gain": result.detectable_gain,
            "averaging_gain": averaging_gain if gain.category == INTERACTION else None,
        }
