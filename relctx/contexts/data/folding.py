"""Which pages must share a fold, as `--fold-by` asks."""

import numpy as np
import pandas as pd
import scipy  # It loads a subpackage on first use.

from relctx.learning.arrays import Integers
from relctx_extractors.urls import typed_url
from relctx_files.errors import InputError, did_you_mean
from relctx_files.tables import snake_case
from relctx_studies.grouping.groups import Splitter, document_keys
from relctx_studies.grouping.sessions import value_numbers
from relctx_warehouse.judgements import Study

AUTO = "auto"
CONTENT = "content"
HOST = "host"


def family_numbers(study: Study, pages: pd.DataFrame, fold_by: str) -> Integers | None:
    """Number the pages by their host, or by their value in a column of the study.

    A page without one gets a number of its own. `pages` has a `url`, and is indexed by the keys of
    `document_keys`. The result is None for `CONTENT`, and for `AUTO`, where each group's units
    decide.
    """
    if fold_by in (AUTO, CONTENT):
        return None
    if fold_by == HOST:
        urls = (typed_url(text) if isinstance(text, str) else None for text in pages["url"])
        hosts = pd.Series([url.host if url else None for url in urls], dtype=object)
        numbers = pd.factorize(hosts, sort=True)[0]
    else:
        numbers = _column_numbers(study, fold_by).reindex(pages.index, fill_value=-1).to_numpy()
    unused = max(len(pages), numbers.max(initial=0) + 1)
    return np.where(numbers < 0, unused + np.arange(len(pages)), numbers)


def merged_clusters(clusters: Integers, values: Integers) -> Integers:
    """Number the rows' `clusters` again, with those that share a value merged. -1 is no value."""
    is_known, size = values >= 0, len(values)
    ends = clusters[is_known], size + np.unique(values[is_known], return_inverse=True)[1]
    links = scipy.sparse.coo_array((np.ones(is_known.sum()), ends), shape=(2 * size, 2 * size))
    components = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    return np.asarray(components[clusters])


def _column_numbers(study: Study, fold_by: str) -> pd.Series:
    """The number of each judged page's value in a column, by the page's key."""
    columns = Splitter(study).columns
    name = snake_case(fold_by)
    if name not in columns:
        known = [AUTO, CONTENT, HOST, *columns]
        hint = did_you_mean(fold_by, known)
        raise InputError(
            f'--fold-by is "{fold_by}", which study {study.name} does not have.{hint}\n'
            f"Give one of: {', '.join(known)}."
        )
    judged = study.judged
    rows = judged.assign(key=document_keys(judged), number=value_numbers(columns[name]))
    rows = rows[rows["number"] >= 0].drop_duplicates(["key", "number"])
    if len(shared := rows[rows["key"].duplicated(keep=False)]):
        example = shared[shared["key"] == shared["key"].iloc[0]]
        first, second = columns[name][example.index[:2]]
        raise InputError(
            f"Study {study.name}: --fold-by {fold_by} needs one value for each page, but "
            f'{example["page"].iloc[0]} has "{first}" and "{second}". Pages with several values: '
            f'{shared["key"].nunique():,}.\nLeave those out with --where "count(distinct {name}) '
            'over (partition by page) = 1", or fold by another column.'
        )
    return rows.set_index("key")["number"]
