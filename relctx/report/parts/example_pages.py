"""Choosing the pages that show a reader what a feature's high and low values look like."""

from dataclasses import dataclass

import pandas as pd

from relctx.contexts.data.loading import ContextGroups
from relctx.output.numbers import short_number
from relctx.output.vocabulary import MISSING_LABEL
from relctx_extractors.urls import typed_url

_PAGES_AT_EACH_END = 3


@dataclass
class ExamplePage:
    page_id: int | None
    """None for a page that is known only by its URL."""
    name: str
    link: str | None
    """The page's URL, if it is one of the web: http or https."""
    value: float | None
    label: str | None
    """It stands in place of `value` if the feature is nominal, or the value is missing."""
    judgements: int
    relevant: int
    """How many of the group's judgements of this page say that it is relevant."""
    query: str | None = None
    """The query for which it has this value, if the feature is one of `match`."""
    title: str = ""
    thumbnail: bytes | None = None
    """Its first screen as a JPEG, if its appearance was measured."""

    @property
    def shown_value(self) -> str:
        return (self.label or "") if self.value is None else short_number(self.value)


@dataclass(frozen=True)
class Examples:
    """The pages of one group at the two ends of one feature."""

    study: str
    context: str
    group: str
    feature: str
    """A feature's name, or one label of a nominal feature, as in `url_domain=edu`."""
    ends: dict[str, list[ExamplePage]]
    """The pages under a heading for each end."""

    @property
    def pages(self) -> list[ExamplePage]:
        return [page for pages in self.ends.values() for page in pages]


def choose_examples(context: ContextGroups, group_name: str, feature: str) -> Examples | None:
    """The group's pages with the most extreme values. Among equals, the most often judged.

    What the judgements say plays no part, so that the examples cannot flatter a finding. There are
    none if the feature does not vary, or if the pages are mere ids.
    """
    pages = _group_pages(context, group_name, feature)
    pages = pages[pages["page_id"].notna() | pages["url"].notna()].dropna(subset="order")
    pages = pages.sort_values(["judgements", "name"], ascending=[False, True], kind="stable")
    pages = pages.drop_duplicates("content")
    if pages["order"].nunique() < 2:
        return None
    middle = pages["order"].drop_duplicates().median()
    high = pages[pages["order"] > middle].sort_values("order", ascending=False, kind="stable")
    low = pages[pages["order"] <= middle].sort_values("order", kind="stable")
    headings = ("With", "Without") if "=" in feature else ("Highest", "Lowest")
    ends = {
        heading: [_page(row) for _, row in _of_different_hosts(rows).iterrows()]
        for heading, rows in zip(headings, (high, low), strict=True)
    }
    return Examples(**context.label, group=group_name, feature=feature, ends=ends)


def _of_different_hosts(pages: pd.DataFrame) -> pd.DataFrame:
    """The first few pages. A host's second page is taken only if there are too few hosts."""
    urls = (typed_url(text) if isinstance(text, str) else None for text in pages["url"])
    hosts = pd.Series([url.host if url else "" for url in urls], pages.index)
    turns = pages.groupby(hosts).cumcount()
    chosen = turns.sort_values(kind="stable").index[:_PAGES_AT_EACH_END]
    return pages[pages.index.isin(chosen)]


def _group_pages(context: ContextGroups, group_name: str, feature: str) -> pd.DataFrame:
    """A row for each page that the group judged, or for each item if the feature is of `match`.

    `order` is the number by which they are ranked.
    """
    votes, corpus = context.votes, context.votes.corpus
    members = votes.members(next(g for g in context.groups if g.label["group"] == group_name))
    positions = votes.pages[members]
    name, _, label = feature.partition("=")
    keys, queries = positions, None
    if name in votes.measure_names:
        values = votes.measures[members, votes.measure_names.index(name)]
    elif name in votes.item_features.names:
        items = votes.item_features
        keys = items.rows(positions, votes.topics[members])
        values = items.values[keys, items.names.index(name)]
        queries = None if items.queries is None else items.queries[keys]
    else:
        values = corpus.values[positions, corpus.names.index(name)]
    judged = pd.DataFrame({"number": values, "relevant": votes.relevant[members]})
    pages = (
        judged.assign(position=positions, query=queries)
        .groupby(keys)
        .agg(
            position=("position", "first"),
            query=("query", "first"),
            number=("number", "mean"),
            judgements=("relevant", "size"),
            relevant=("relevant", "sum"),
        )
    )
    if name in corpus.labels:
        texts = pages["number"].map(dict(enumerate(corpus.labels[name])))
        order = (texts == label).astype(float).where(texts.notna())
    else:
        texts, order = pd.Series(None, pages.index, object), pages["number"]
    if label == MISSING_LABEL and label not in corpus.labels.get(name, ()):
        is_missing = pages["number"].isna()
        texts = texts.astype(object).mask(is_missing, MISSING_LABEL)
        order = is_missing.astype(float)
    about = corpus.pages.iloc[pages["position"]].set_axis(pages.index)
    return pages.join(about).assign(
        label=texts, order=order, content=corpus.contents[pages["position"]]
    )


def _page(row: pd.Series) -> ExamplePage:
    url = typed_url(row["url"]) if isinstance(row["url"], str) else None
    has_label = isinstance(row["label"], str)
    return ExamplePage(
        page_id=None if pd.isna(row["page_id"]) else int(row["page_id"]),
        name=row["name"],
        link=url.href if url and url.scheme in ("http", "https") else None,
        value=None if has_label else float(row["number"]),
        label=row["label"] if has_label else None,
        judgements=row["judgements"],
        relevant=row["relevant"],
        query=row["query"] if isinstance(row["query"], str) else None,
    )
