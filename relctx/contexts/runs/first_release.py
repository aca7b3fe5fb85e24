"""Telling whether a run of the first release is still current.

Its digest covers the names and values of the features, but not their kinds and categories. Those
are compared with what else the warehouse knows about the run.
"""

import hashlib
import json
from typing import Any

from duckdb import DuckDBPyConnection

from relctx.contexts.data.documents import Documents
from relctx.contexts.data.loading import ContextGroups
from relctx_warehouse.runs import feature_kinds, stored_categories


def first_digest(context: ContextGroups) -> str:
    """The hash that the first release stored in the place of `ContextGroups.digest`."""
    groups = [(group.label, context.votes.of_group(group)[0]) for group in context.groups]
    parts = [(label, _documents_digest(documents)) for label, documents in groups]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def has_same_features(connection: DuckDBPyConnection, row: Any, context: ContextGroups) -> bool:
    """Whether nothing shows that a feature has changed its kind or category since a run.

    `row` is the run's row of `load_inputs` for the context.
    """
    if row.feature_kinds and row.feature_kinds != feature_kinds(connection, row.study):
        return False
    stored = stored_categories(connection, row.run_id, row.study, row.context)
    return stored <= context.votes.categories.items()


def _documents_digest(documents: Documents) -> str:
    digest = hashlib.sha256(json.dumps(documents.names).encode())
    for array in (documents.values, documents.labels, documents.clusters):
        digest.update(array.tobytes())
    return digest.hexdigest()
