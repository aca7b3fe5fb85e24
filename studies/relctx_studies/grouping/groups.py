"""Splitting a study's judgements into groups by context, and labelling each group's documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_extractors.urls import typed_url
from relctx_files import limits
from relctx_files.errors import InputError
from relctx_studies.grouping.agreement import comparable_grades, krippendorff_alpha
from relctx_studies.grouping.cuts import cut
from relctx_studies.grouping.sessions import value_numbers
from relctx_studies.grouping.vote import majority_vote
from relctx_studies.values import natural_order
from relctx_warehouse.judgements import Study

Context = tuple[str, ...]
"""The names of the columns to split by. The empty tuple stands for the undivided study."""

UNDIVIDED = "all"
"""The name of the context, and of its one group, that takes a whole study."""

MIN_CLASS_SIZE = 10
NO_VALUE = "(no value)"


@dataclass(frozen=True)
class Group:
    """The judgements of a study that share one value of a context, and the documents they judge."""

    study: str
    context: Context
    values: tuple[str, ...] | None
    """The value of each column. Judgements without one form a group of None, never modelled."""
    documents: pd.DataFrame
    """A row for each page judged: `page_id` (NA if missing) and its counts of votes."""
    rows: pd.Index
    """The index of the group's judgements in `Study.rows`."""

    @property
    def label(self) -> dict[str, str]:
        """The three columns that name a group in every output."""
        if self.values is None:
            name = NO_VALUE
        elif len(self.values) == 1:
            name = self.values[0]
        else:
            name = ", ".join(f'"{value}"' if "," in value else value for value in self.values)
        context = ",".join(self.context)
        return {"study": self.study, "context": context or UNDIVIDED, "group": name or UNDIVIDED}

    @property
    def margins(self) -> pd.Series:
        """Relevant votes minus the other votes, for each document. Zero is a tie."""
        return self.documents["margin"]

    @property
    def is_large_enough(self) -> bool:
        """Whether the group has enough documents of each class to model, if all are stored."""
        margins = self.margins.to_numpy()
        smaller_class = min((margins > 0).sum(), (margins < 0).sum())
        return self.values is not None and smaller_class >= MIN_CLASS_SIZE

    def counts(self) -> dict[str, int]:
        """The group's numbers of judgements and documents, as `relctx groups` prints them."""
        margins = self.margins.to_numpy()
        return {
            "judgements": len(self.rows),
            "relevant_judgements": (len(self.rows) + int(margins.sum())) // 2,
            "relevant_documents": int((margins > 0).sum()),
            "nonrelevant_documents": int((margins < 0).sum()),
            "discarded_documents": int((margins == 0).sum()),
            "missing_pages": int(self.documents["page_id"].isna().sum()),
        }


def document_keys(rows: pd.DataFrame) -> pd.Series:
    """Identify each row's document: by its page id, or by a text if the page is not stored.

    Different spellings of one URL get the same text.
    """
    missing = rows["page"][rows["page_id"].isna()]
    keys = {page: url.key if (url := typed_url(page)) else page for page in missing.unique()}
    page_ids = rows["page_id"].astype("Int64").astype(object)
    return page_ids.where(rows["page_id"].notna(), missing.map(keys).astype(object))


def document_numbers(rows: pd.DataFrame) -> pd.Series:
    """Number the rows' documents from 0, in order of first appearance."""
    return pd.Series(pd.factorize(document_keys(rows))[0], rows.index)


class Splitter:
    """Splits one study by any of its contexts."""

    def __init__(self, study: Study) -> None:
        self.study = study
        rows = study.judged
        people = rows[["participant", "session"]].dropna(axis="columns", how="all")
        self.contexts = study.contexts.loc[rows.index]
        self.columns = pd.concat([self.contexts, people], axis="columns")
        """Every column that `--by` accepts: the contexts, the participant and the session."""
        self._lines = rows["line"]
        self._votes = rows[["page_id", "relevant"]].assign(document=document_numbers(rows))
        self._documents = self._votes["document"].to_numpy()
        self._relevant = rows["relevant"].to_numpy(np.bool_)
        self._page_ids = rows["page_id"].array

    def values(self, name: str) -> pd.Series:
        """Each judgement's value of a context. For a cut context such as `age:2`, its range."""
        column, _, parts = name.partition(":")
        if not parts:
            return self.columns[column]
        cells = self.columns[column].set_axis(self._lines)
        return cut(cells, int(parts), self.study).set_axis(self.columns.index)

    def split(self, context: Context) -> Iterator[Group]:
        """Yield the context's groups in natural order. Each judgement is in exactly one."""
        if not context:
            yield self._group(context, (), np.arange(len(self._votes)))
            return
        values = pd.DataFrame({name: self.values(name) for name in context})
        is_lacking = values.isna().any(axis="columns").to_numpy()
        known = np.flatnonzero(~is_lacking)
        grouped = values.iloc[known].groupby(list(context), sort=False).indices
        if len(grouped) > limits.GROUPS:
            raise InputError(
                f"{','.join(context)} has {len(grouped):,} groups, past the limit of "
                f"{limits.GROUPS:,}.\nMerge some with --derive, or cut numbers as in --by age:3."
            )
        keys = {key if isinstance(key, tuple) else (key,): rows for key, rows in grouped.items()}
        for key in sorted(keys, key=lambda key: list(map(natural_order, key))):
            yield self._group(context, key, known[keys[key]])
        if is_lacking.any():
            yield self._group(context, None, np.flatnonzero(is_lacking))

    def describe(self, group: Group) -> dict[str, float]:
        """A group's number of participants, its percentage of relevant judgements, and its
        agreement. A figure that cannot be known is NaN."""
        judgements = self._graded.loc[group.rows]
        raters, relevant = judgements["rater"].to_numpy(), judgements["relevant"].to_numpy(float)
        return {
            "participants": len(pd.unique(raters[raters >= 0])) or np.nan,
            "rate": 100 * relevant.mean() if len(relevant) else np.nan,
            "agreement": krippendorff_alpha(judgements),
        }

    @cached_property
    def _graded(self) -> pd.DataFrame:
        """The votes with their grades. Each judgement without a participant gets a rater of its
        own, with a negative number."""
        judged = self.study.judged
        people = value_numbers(judged["participant"].astype(object))
        raters = np.where(people < 0, -1 - np.arange(len(people)), people)
        return self._votes.assign(rater=raters, grade=comparable_grades(judged["grade"]))

    def _group(
        self, context: Context, values: tuple[str, ...] | None, positions: NDArray[np.int64]
    ) -> Group:
        """Make the group of the judgements at these positions."""
        documents, relevant = self._documents[positions], self._relevant[positions]
        vote = majority_vote(documents, relevant)
        numbers, firsts, votes = np.unique(documents, return_index=True, return_counts=True)
        tally = {
            "page_id": self._page_ids[positions[firsts]],
            "votes": votes,
            "relevant_votes": (votes + vote.margins.astype(np.int64)) // 2,
            "margin": vote.margins,
        }
        rows = self._votes.index[positions]
        return Group(self.study.name, context, values, pd.DataFrame(tally, numbers), rows)
