"""The pages of one study, with the catalogue's features and the user's own as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from relctx.contexts.data.folding import family_numbers, merged_clusters
from relctx.learning.arrays import Flags, Floats, Integers
from relctx_extractors.catalogue import CATALOGUE, Feature
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.optional_catalogue import OPTIONAL
from relctx_files.errors import InputError
from relctx_studies.grouping.groups import document_keys
from relctx_studies.importing.own_features import free_name
from relctx_warehouse.judgements import Study
from relctx_warehouse.page_values import PageValues

CUSTOM = "custom"

_ROWS_AT_ONCE = 10_000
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
    def of(
        cls,
        study: Study,
        features: pd.DataFrame,
        fold_by: str,
        judged_keys: pd.Series | None = None,
    ) -> Self:
        """Build the corpus from the `features` of stored pages. A study without stored pages has
        only the features of `--page-features`. `judged_keys` may give the judgements'
        `document_keys`, which saves finding them again."""
        described = study.page_values
        if study.is_pageless:
            described = replace(described, pages=_by_judged_ids(study))
        known = {}
        if study.is_pageless and judged_keys is not None:
            known = dict(zip(study.judged["page"].tolist(), judged_keys.tolist(), strict=True))
        keys = document_keys(described.pages, known)
        pages = _bare_pages(study, described.pages, known) if study.is_pageless else features
        computed = [] if study.is_pageless else _computed_features(study, pages)
        order, contents = _order_by_content(pages)
        about = pages.reindex(columns=_ABOUT_A_PAGE).iloc[order]

        described, keys = _one_row_per_page(study.name, described, keys)
        values = _placed(described.numbers, pd.Index(keys).get_indexer(about.index), len(computed))
        labels = {}
        for position, feature in enumerate(computed):
            column = pages[feature.name].iloc[order]
            if feature.kind is str:
                values[:, position], labels[feature.name] = _coded(column)
            else:
                values[:, position] = column.to_numpy(float, na_value=np.nan)
        names = [feature.name for feature in computed]
        for name in described.features:
            position = len(names)
            names.append(free_name(name, names[: len(computed)]))
            if name in described.labels:  # Only the labels of these pages are numbered.
                numbers, used = _coded(pd.Series(values[:, position]))
                if len(used) < len(described.labels[name]):
                    values[:, position] = numbers
                labels[names[-1]] = [described.labels[name][int(number)] for number in used]
        return cls(
            about,
            values,
            names,
            np.array([name in labels for name in names], np.bool_),
            [feature.category.value for feature in computed] + [CUSTOM] * len(described.features),
            labels,
            contents,
            family_numbers(study, about, fold_by),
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
            labels={name: texts for name, texts in self.labels.items() if name in names},
        )

    def clusters(self, pages: Integers) -> Integers:
        """Number `pages` so that those which must share a fold get the same number.

        These are the pages that a chain of identical contents or common families connects.
        """
        contents = np.unique(self.contents[pages], return_inverse=True)[1]
        if self.families is None or not len(pages):
            return contents
        return np.unique(merged_clusters(contents, self.families[pages]), return_inverse=True)[1]


def _computed_features(study: Study, pages: pd.DataFrame) -> list[Feature]:
    """The 116 features, and each optional category that a judged page has.

    A study of other documents than web pages leaves out the features that none of them has.
    """
    judged = pages[pages["page_id"].isin(study.judged["page_id"].dropna())]
    features = list(CATALOGUE)
    for category, optional in OPTIONAL.items():
        if judged[category.value].any():
            features += optional
    if judged.empty or (judged["kind"] == DocumentKind.HTML.value).any():
        return features
    return [feature for feature in features if judged[feature.name].notna().any()]


def _order_by_content(pages: pd.DataFrame) -> tuple[Integers, Integers]:
    """The order of the pages by content, name and URL, and the number of each one's content."""
    contents, distinct = pd.factorize(pages["content_hash"], sort=True)
    if len(distinct) == len(pages):
        order = np.argsort(contents)
    else:
        keys = pages[["name", "url"]].reset_index(drop=True).assign(content=contents)
        order = keys.sort_values(["content", "name", "url"]).index.to_numpy()
    return order, contents[order].astype(np.int64)


def _coded(column: pd.Series) -> tuple[Floats, list[Any]]:
    """Each value's position among the sorted values, or NaN if it is missing; and those values."""
    numbers, distinct = pd.factorize(column, sort=True)
    return np.where(numbers < 0, np.nan, numbers), list(distinct)


def _bare_pages(study: Study, described: pd.DataFrame, known: Mapping[str, object]) -> pd.DataFrame:
    """The pages of a study without stored pages: one for each id that is judged or described."""
    listed = study.rows[["page", "page_id", "url"]].drop_duplicates(["page", "url"])
    others = described[~described["page"].isin(listed["page"][listed["page_id"].isna()])]
    rows = pd.concat([listed, others], ignore_index=True) if len(others) else listed
    is_url = rows["page"].str.contains("://", regex=False)
    urls = rows["page"].astype(object).where(is_url, rows["url"].astype(object))
    pages = pd.DataFrame({"name": rows["page"], "url": urls, "key": document_keys(rows, known)})
    if not pages["key"].is_unique:
        pages = pages.sort_values(["name", "url"]).drop_duplicates("key")
    pages = pages.set_index("key")
    return pages.assign(page_id=pd.NA, layout=None, content_hash=pages.index)


def _by_judged_ids(study: Study) -> pd.DataFrame:
    """The pages of `--page-features`, for a study without stored pages.

    A page that is named by a URL which the judgements give for one id gets that id.
    """
    pages = study.page_values.pages.assign(page_id=pd.NA)
    listed = study.rows[["page", "url"]].dropna().drop_duplicates().assign(page_id=pd.NA)
    if listed.empty:
        return pages
    ids = pd.DataFrame(
        {"url": document_keys(listed.assign(page=listed["url"])), "id": listed["page"]}
    )
    ids = ids.drop_duplicates().drop_duplicates("url", keep=False).set_index("url")["id"]
    found = document_keys(pages).map(ids)
    return pages.assign(page=pages["page"].where(found.isna(), found))


def _one_row_per_page(
    study: str, described: PageValues, keys: pd.Series
) -> tuple[PageValues, pd.Series]:
    """Merge the rows of ids that name one page, and so have one key. They must not disagree."""
    is_repeated = keys.duplicated(keep=False).to_numpy()
    if not is_repeated.any():
        return described, keys
    repeated = pd.DataFrame(described.numbers[is_repeated], columns=described.features)
    by_page = repeated.groupby(keys[is_repeated].to_numpy(), sort=False)
    conflicts = by_page.nunique() > 1
    if conflicts.any(axis=None):
        name = conflicts.any().idxmax()
        has_value = ~np.isnan(described.numbers[:, described.features.index(name)])
        same = described.pages["page"][(keys == conflicts[name].idxmax()) & has_value]
        raise InputError(
            f"Study {study}: {' and '.join(same)} are one page, but differ in {name}.\n"
            "Correct the table of --page-features, and import the study again."
        )
    is_first = ~keys.duplicated().to_numpy()
    numbers = described.numbers[is_first]
    numbers[is_repeated[is_first]] = by_page.first().to_numpy(float)
    return replace(described, pages=described.pages[is_first], numbers=numbers), keys[is_first]


def _placed(numbers: Floats, rows: Integers, free_columns: int) -> Floats:
    """The `rows` of `numbers`, after some columns that are left to fill. Row -1 has no values.

    The table can take hundreds of megabytes, so it is shared if it already has this form, and is
    otherwise copied in parts.
    """
    if not free_columns and np.array_equal(rows, np.arange(len(numbers))):
        return numbers
    values = np.full((len(rows), free_columns + numbers.shape[1]), np.nan)
    known = np.flatnonzero(rows >= 0)
    for part in np.array_split(known, 1 + len(known) // _ROWS_AT_ONCE):
        values[part, free_columns:] = numbers[rows[part]]
    return values
