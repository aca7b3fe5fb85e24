"""Splitting a study's judgements into groups by context, and labelling each group's items.

An item is what is voted on and agreed on: a page for a topic, whichever query found it.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_extractors.urls import typed_url
from relctx_files import limits
from relctx_files.errors import InputError
from relctx_studies.grouping.agreement import comparable_grades, krippendorff_alpha
from relctx_studies.grouping.cuts import cut
from relctx_studies.grouping.sessions import value_numbers
from relctx_studies.grouping.vote import item_numbers, majority_vote
from relctx_studies.values import natural_order, spelling_key
from relctx_warehouse.judgements import Study

Context = tuple[str, ...]
"""The names of the columns to split by. The empty tuple stands for the undivided study."""

UNDIVIDED = "all"
"""The name of the context, and of its one group, that takes a whole study."""

MIN_CLASS_SIZE = 10
NO_VALUE = "(no value)"


def group_name(values: tuple[str, ...]) -> str:
    """The values of a group's columns as one text. Among several, one with a comma is quoted."""
    if len(values) == 1:
        return values[0]
    return ", ".join(f'"{value}"' if "," in value else value for value in values)


def group_key(name: str) -> str:
    """The form in which a user's name for a group is compared, whatever its case and spacing."""
    return spelling_key(name).replace(", ", ",")


@dataclass(frozen=True)
class Group:
    """The judgements of a study that share one value of a context, and the items they judge."""

    study: str
    context: Context
    values: tuple[str, ...] | None
    """The value of each column. Judgements without one form a group of None, never modelled."""
    rows: pd.Index
    """The index of the group's judgements in `Study.rows`."""
    tally: Callable[[], pd.DataFrame] = field(repr=False, compare=False)
    """Counts the votes. An analysis of single judgements never needs that."""

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row for each item: the number of its `page`, whether that `is_missing`, and its
        `margin`, which is its relevant votes minus the others. Zero is a tie."""
        return self.tally()

    @property
    def page_count(self) -> int:
        return int(self.items["page"].nunique())

    @property
    def label(self) -> dict[str, str]:
        """The three columns that name a group in every output."""
        name = NO_VALUE if self.values is None else group_name(self.values)
        context = ",".join(self.context)
        return {"study": self.study, "context": context or UNDIVIDED, "group": name or UNDIVIDED}

    @property
    def is_large_enough(self) -> bool:
        """Whether the group has enough documents of each class to model, if all are stored."""
        margins = self.items["margin"].to_numpy()
        smaller_class = min((margins > 0).sum(), (margins < 0).sum())
        return self.values is not None and smaller_class >= MIN_CLASS_SIZE

    def counts(self) -> dict[str, int]:
        """The group's numbers of judgements and documents, as `relctx groups` prints them."""
        margins = self.items["margin"].to_numpy()
        return {
            "judgements": len(self.rows),
            "relevant_judgements": (len(self.rows) + int(margins.sum())) // 2,
            "relevant_documents": int((margins > 0).sum()),
            "nonrelevant_documents": int((margins < 0).sum()),
            "discarded_documents": int((margins == 0).sum()),
            "missing_pages": int(self.items["page"][self.items["is_missing"]].nunique()),
        }


def document_keys(rows: pd.DataFrame, known: Mapping[str, object] | None = None) -> pd.Series:
    """Identify each row's document: by its page id, or by a text if the page is not stored.

    Different spellings of one URL get the same text. `known` may give the texts of some pages that
    are not stored, which saves parsing them again.
    """
    is_missing, known = rows["page_id"].isna().to_numpy(), known or {}
    positions, missing = pd.factorize(rows["page"].to_numpy(object)[is_missing])
    texts = [known.get(page) or (url.key if (url := typed_url(page)) else page) for page in missing]
    keys = rows["page_id"].to_numpy(np.int64, na_value=0).astype(object)
    keys[is_missing] = np.array(texts, object)[positions]
    return pd.Series(keys, rows.index, object, "page_id")


class Splitter:
    """Splits one study by any of its contexts."""

    def __init__(self, study: Study) -> None:
        self.study = study
        rows = study.judged
        people = rows[["participant", "session"]].dropna(axis="columns", how="all")
        self.contexts = study.contexts.loc[rows.index]
        self.columns = pd.concat([self.contexts.assign(**study.aliases), people], axis="columns")
        """Every column that `--by` accepts: the contexts, the topic and the query under those
        names too, the participant and the session."""
        self._lines = rows["line"]

    @cached_property
    def documents(self) -> pd.Series:
        """The `document_keys` of the judgements."""
        return document_keys(self.study.judged)

    @cached_property
    def topic_column(self) -> str | None:
        """The column that says what a page was judged for. Without topics, that is the query."""
        return self.study.roles.get("topic") or self.study.roles.get("query")

    @cached_property
    def topics(self) -> NDArray[np.int64]:
        """The number of each judgement's value of `topic_column`, or -1 where it has none."""
        if self.topic_column is None:
            return np.full(len(self.columns), -1)
        return value_numbers(self.columns[self.topic_column])

    @cached_property
    def topic_names(self) -> NDArray[np.object_]:
        """The name of each number of `topics`. The last, which -1 selects, is None."""
        names = np.full(self.topics.max(initial=-1) + 2, None)
        if self.topic_column is not None:
            spellings = pd.Series(self.columns[self.topic_column].to_numpy(object), self.topics)
            firsts = spellings[self.topics >= 0].drop_duplicates().groupby(level=0).min()
            names[firsts.index] = firsts
        return names

    @cached_property
    def votes(self) -> pd.DataFrame:
        """For each judgement, the numbers of its `page` and its `item`, whether the page
        `is_missing`, and whether it is `relevant`."""
        judged = self.study.judged
        pages = pd.Series(pd.factorize(self.documents)[0], judged.index)
        columns = {
            "page": pages,
            "item": item_numbers(pages.to_numpy(), self.topics),
            "is_missing": judged["page_id"].isna(),
            "relevant": judged["relevant"].to_numpy(np.bool_),
        }
        return pd.DataFrame(columns)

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
            yield self._group(context, (), np.arange(len(self.columns)))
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
        return self.votes.assign(rater=raters, grade=comparable_grades(self.study))

    def _group(
        self, context: Context, values: tuple[str, ...] | None, positions: NDArray[np.int64]
    ) -> Group:
        """Make the group of the judgements at these positions."""
        rows, tally = self.columns.index[positions], partial(self._tally, positions)
        return Group(self.study.name, context, values, rows, tally)

    def _tally(self, positions: NDArray[np.int64]) -> pd.DataFrame:
        votes = {name: column.to_numpy()[positions] for name, column in self.votes.items()}
        vote = majority_vote(votes["item"], votes["relevant"])
        items = {name: votes[name][vote.firsts] for name in ("page", "is_missing")}
        return pd.DataFrame(items | {"margin": vote.margins}, vote.items)
