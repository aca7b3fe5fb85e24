"""The context splitter: a study's judgements to groups of documents, by majority vote."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from relctx_extractors.urls import typed_url
from relctx_studies.grouping.cuts import cut
from relctx_studies.grouping.vote import majority_vote
from relctx_studies.values import natural_order
from relctx_warehouse.judgements import Study

Context = tuple[str, ...]
"""The names of crossed columns. No names at all is the undivided study."""

UNDIVIDED = "all"
"""The name of the context, and of its one group, that takes a whole study."""

MIN_CLASS_SIZE = 10
NO_VALUE = "(no value)"


@dataclass(frozen=True)
class Group:
    study: str
    context: Context
    values: tuple[str, ...] | None
    """None for the judgements that lack a value, which are counted but never modelled."""
    documents: pd.DataFrame
    """A row for each page judged: `page_id` (NA if missing) and its counts of votes."""
    rows: pd.Index
    """Where its judgements stand in the study."""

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
        """By how many votes each document is relevant. Zero is a tie."""
        return self.documents["margin"]

    @property
    def is_large_enough(self) -> bool:
        """Whether it could be modelled once all of its pages are stored."""
        smaller_class = min((self.margins > 0).sum(), (self.margins < 0).sum())
        return self.values is not None and smaller_class >= MIN_CLASS_SIZE

    def counts(self) -> dict[str, int]:
        return {
            "judgements": int(self.documents["votes"].sum()),
            "relevant_judgements": int(self.documents["relevant_votes"].sum()),
            "relevant_documents": int((self.margins > 0).sum()),
            "nonrelevant_documents": int((self.margins < 0).sum()),
            "discarded_documents": int((self.margins == 0).sum()),
            "missing_pages": int(self.documents["page_id"].isna().sum()),
        }


def document_keys(rows: pd.DataFrame) -> pd.Series:
    """Each row's page id, or a text if its page is missing. Spellings of one URL share it."""
    missing = rows["page"][rows["page_id"].isna()]
    keys = {page: url.key if (url := typed_url(page)) else page for page in missing.unique()}
    page_ids = rows["page_id"].astype("Int64").astype(object)
    return page_ids.where(rows["page_id"].notna(), missing.map(keys).astype(object))


def document_numbers(rows: pd.DataFrame) -> pd.Series:
    return pd.Series(pd.factorize(document_keys(rows))[0], rows.index)


class Splitter:
    """Splits one study by any of its contexts."""

    def __init__(self, study: Study) -> None:
        self.study = study
        rows = study.rows[study.rows["relevant"].notna()]
        people = rows[["participant", "session"]].dropna(axis="columns", how="all")
        self.contexts = study.contexts.loc[rows.index]
        self.columns = pd.concat([self.contexts, people], axis="columns")
        """All that can serve as a context."""
        self._lines = rows["line"]
        self._votes = rows[["page_id", "relevant"]].assign(document=document_numbers(rows))

    def values(self, name: str) -> pd.Series:
        """Each judgement's value of a context, or its range in one that is cut, as `age:2` is."""
        column, _, parts = name.partition(":")
        if not parts:
            return self.columns[column]
        cells = self.columns[column].set_axis(self._lines)
        return cut(cells, int(parts), self.study.name).set_axis(self.columns.index)

    def split(self, context: Context) -> Iterator[Group]:
        """Groups in natural order. Together they hold every judgement once."""
        if not context:
            yield self._group(context, (), self._votes)
            return
        values = pd.DataFrame({name: self.values(name) for name in context})
        lacking = values.isna().any(axis="columns")
        grouped = self._votes[~lacking].groupby([values[name][~lacking] for name in context])
        for key, votes in sorted(grouped, key=lambda item: list(map(natural_order, item[0]))):
            yield self._group(context, key, votes)
        if lacking.any():
            yield self._group(context, None, self._votes[lacking])

    def _group(
        self, context: Context, values: tuple[str, ...] | None, votes: pd.DataFrame
    ) -> Group:
        documents = votes.groupby("document")
        tally = {
            "page_id": documents["page_id"].first(),
            "votes": documents.size(),
            "relevant_votes": documents["relevant"].sum().astype(int),
            "margin": majority_vote(votes["document"], votes["relevant"]).margins,
        }
        return Group(self.study.name, context, values, pd.DataFrame(tally), votes.index)
