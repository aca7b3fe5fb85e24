"""The pages of one study, with the catalogue's features and the user's own as numbers."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
import scipy  # It loads a subpackage on first use.

from relctx.contexts.data.folding import family_numbers
from relctx.learning.arrays import Flags, Floats, Integers
from relctx_extractors.catalogue import CATALOGUE, Feature
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.optional_catalogue import OPTIONAL
from relctx_files.errors import InputError
from relctx_studies.grouping.groups import document_keys
from relctx_studies.importing.own_features import free_name
from relctx_warehouse.judgements import Study

CUSTOM = "custom"

_ABOUT_A_PAGE = ["page_id", "name", "url", "content_hash", "layout", "kind", *map(str, OPTIONAL)]
"""The last columns say whether the page has each optional category."""


@dataclass(frozen=True)
class Corpus:
    """Pages and their features. Pages are sorted by content, so that results do not depend on the
    order of rows and files."""

    pages: pd.DataFrame
    """The `_ABOUT_A_PAGE` columns, indexed by the keys of `document_keys`."""
    values: Floats
    """A row for each page and a column for each feature."""
    names: list[str]
    is_nominal: Flags
    categories: list[str]
    """The category of each feature."""
    labels: dict[str, list[str]]
    """For each nominal feature, the texts that its numbers stand for."""
    contents: Integers
    """A number for each page. Pages with identical content have the same number."""
    families: Integers | None
    """A number for each page's host, or for its value in the column of `--fold-by`. It is None if
    only identical pages must share a fold."""

    @classmethod
    def of(cls, study: Study, features: pd.DataFrame, fold_by: str) -> Self:
        """Build the corpus from the `features` of stored pages. A study without stored pages has
        only the features of `--page-features`."""
        pages = _bare_pages(study) if study.is_pageless else features
        computed = [] if study.is_pageless else _computed_features(study, pages)
        declared = [(each.name, each.category.value, each.kind is str) for each in computed]
        pages = pages.sort_values(["content_hash", "name", "url"])
        taken = [each.name for each in computed]
        own = {
            free_name(name, taken): column.reindex(pages.index)
            for name, column in _own_values(study).items()
        }
        declared += ((name, CUSTOM, column.dtype != float) for name, column in own.items())
        values = np.empty((len(pages), len(declared)))
        labels = {}
        for position, (name, _, is_nominal) in enumerate(declared):
            column = own[name] if name in own else pages[name]
            if is_nominal:
                numbers, distinct = pd.factorize(column, sort=True)
                values[:, position] = np.where(numbers < 0, np.nan, numbers)
                labels[name] = list(distinct)
            else:
                values[:, position] = column.to_numpy(float, na_value=np.nan)
        return cls(
            pages.reindex(columns=_ABOUT_A_PAGE),
            values,
            [name for name, _, _ in declared],
            np.array([is_nominal for _, _, is_nominal in declared], np.bool_),
            [category for _, category, _ in declared],
            labels,
            pd.factorize(pages["content_hash"], sort=True)[0].astype(np.int64),
            family_numbers(study, pages, fold_by),
        )

    def only(self, is_kept: Flags) -> Self:
        """The same pages, with some of the features."""
        names = list(compress(self.names, is_kept))
        return replace(
            self,
            values=np.ascontiguousarray(self.values[:, is_kept]),
            names=names,
            is_nominal=self.is_nominal[is_kept],
            categories=list(compress(self.categories, is_kept)),
            labels={name: own for name, own in self.labels.items() if name in names},
        )

    def clusters(self, pages: Integers) -> Integers:
        """Number `pages` so that those which must share a fold get the same number.

        These are the pages that a chain of identical contents or common families connects.
        """
        contents = np.unique(self.contents[pages], return_inverse=True)[1]
        if self.families is None or not len(pages):
            return contents
        families = len(pages) + np.unique(self.families[pages], return_inverse=True)[1]
        shape = 2 * len(pages), 2 * len(pages)
        links = scipy.sparse.coo_array((np.ones(len(pages)), (contents, families)), shape=shape)
        components = scipy.sparse.csgraph.connected_components(links, directed=False)[1][contents]
        return np.unique(components, return_inverse=True)[1]


def _computed_features(study: Study, pages: pd.DataFrame) -> list[Feature]:
    """The 116 features, and each optional category that a judged page has.

    A study of other documents than web pages leaves out the features that none of them has.
    """
    judged = pages[pages["page_id"].isin(study.judged["page_id"].dropna())]
    features = list(CATALOGUE)
    for category, own in OPTIONAL.items():
        if judged[category.value].any():
            features += own
    if judged.empty or (judged["kind"] == DocumentKind.HTML.value).any():
        return features
    return [feature for feature in features if judged[feature.name].notna().any()]


def _bare_pages(study: Study) -> pd.DataFrame:
    """The pages of a study without stored pages: one for each id that is judged or described."""
    rows = pd.concat([study.rows, _described(study).drop_duplicates("page")], ignore_index=True)
    addresses = [page if "://" in page else url for page, url in rows[["page", "url"]].to_numpy()]
    pages = pd.DataFrame({"name": rows["page"], "url": addresses, "key": document_keys(rows)})
    pages = pages.sort_values(["name", "url"]).drop_duplicates("key").set_index("key")
    return pages.assign(page_id=pd.NA, layout=None, content_hash=pages.index)


def _described(study: Study) -> pd.DataFrame:
    """The cells of `--page-features`, for a study without stored pages.

    Where a cell names its page by a URL that the judgements give for one id, it gets that id.
    """
    cells = study.page_values.assign(page_id=pd.NA)
    listed = study.rows.dropna(subset="url").assign(page_id=pd.NA)
    ids = pd.DataFrame(
        {"url": document_keys(listed.assign(page=listed["url"])), "id": listed["page"]}
    )
    ids = ids.drop_duplicates().drop_duplicates("url", keep=False).set_index("url")["id"].to_dict()
    distinct = cells.drop_duplicates("page")
    pages = zip(document_keys(distinct), distinct["page"], strict=True)
    return cells.assign(page=cells["page"].map({page: ids.get(key, page) for key, page in pages}))


def _own_values(study: Study) -> dict[str, pd.Series]:
    """The values of each feature of `--page-features`, indexed by the key of their page."""
    cells = _described(study) if study.is_pageless else study.page_values
    keys = document_keys(cells)
    columns = {}
    for name, rows in cells.assign(key=keys).groupby("feature"):
        kind = "label" if rows["label"].notna().any() else "number"
        rows = rows.drop_duplicates(["key", kind])
        if len(conflicts := rows[rows["key"].duplicated(keep=False)]):
            same = conflicts["page"][conflicts["key"] == conflicts["key"].iloc[0]]
            raise InputError(
                f"Study {study.name}: {' and '.join(same)} are one page, but differ in {name}.\n"
                "Correct the table of --page-features, and import the study again."
            )
        columns[name] = rows.set_index("key")[kind]
    return columns
