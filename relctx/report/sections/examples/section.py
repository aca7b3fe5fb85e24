"""The section with example pages behind each finding."""

import base64
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.effects.wording.of_features import FeatureVerdict
from relctx.contexts.gains.analysis import GAINS
from relctx.output.text import capitalised
from relctx.report.evidence.gathering import GROUP, Evidence
from relctx.report.parts.example_pages import ExamplePage, Examples, choose_examples
from relctx.report.parts.section import Content, Section
from relctx.report.parts.tables import PaperTable, heading
from relctx.report.sections.examples.thumbnails import thumbnail_chart
from relctx.report.sections.examples.titles import read_titles
from relctx.report.sections.gains.rows import feature_values, leading_features

_GAINS_ILLUSTRATED = 8
_LONGEST_TITLE = 100
_INTRODUCTION = (
    "To illustrate the clearest feature of each test, we chose the pages with its highest and "
    "lowest values, from different hosts where possible. Their judgements played no part in that "
    "choice, so they need not follow the finding."
)
_LINKS = "A link leads to the page as it is today, which may have changed."
_CAPTION = "The last column counts the page's judgements."


def _content(evidence: Evidence) -> Content | None:
    chosen = (choose_examples(*subject) for subject in _subjects(evidence))
    examples = _with_titles(evidence, [each for each in chosen if each])
    if not examples:
        return None
    introduction, note = map(evidence.vocabulary.reworded, (_INTRODUCTION, _LINKS))
    tables = [_table(evidence, examples)]
    pictures = list(filter(None, [thumbnail_chart(examples[0], evidence.vocabulary)]))
    pages = (page for each in examples for pages in each.ends.values() for page in pages)
    if evidence.description and all(page.title == page.name != page.link for page in pages):
        tables = []  # The names of files tell a paper's reader nothing.
    return Content(
        introduction, examples=examples, file_tables=tables, paper_charts=pictures, page_note=note
    )


def _subjects(evidence: Evidence) -> Iterator[tuple[ContextGroups, str, str]]:
    """The context, group and feature of each finding that names a feature.

    A preference has its two most different groups. A gain counts only where its context has no
    examples of an effect.
    """
    covered = set()
    for test in evidence.tests:
        if not isinstance(test.verdict, FeatureVerdict) or test.planned.kind == "check":
            continue
        for slopes in test.verdict.leaders[:1]:
            covered.add((test.planned.study, test.planned.context))
            ranked = slopes.dropna(subset="slope").sort_values("slope", ascending=False)
            for group in dict.fromkeys([*ranked["group"][:1], *ranked["group"][-1:]]):
                yield test.result.groups, group, slopes["feature"].iloc[0]
    leading = leading_features(evidence).query("holds").drop_duplicates(GROUP)
    leading = leading.drop_duplicates(["study", "context", "feature"])
    rest = [row for row in leading.itertuples() if (row.study, row.context) not in covered]
    for row in rest[:_GAINS_ILLUSTRATED]:
        context = evidence.groups(GAINS, row.study, row.context)
        yield context, row.group, _with_label(context, row)


def _with_label(context: ContextGroups, row: Any) -> str:
    """A gain's feature. A nominal one has no ends, so it gets its commonest label."""
    values, _, is_nominal = feature_values(context, row.group, row.feature)
    if not is_nominal or not len(values):
        return str(row.feature)
    commonest = int(pd.Series(values).mode().iloc[0])
    return f"{row.feature}={context.votes.corpus.labels[row.feature][commonest]}"


def _with_titles(evidence: Evidence, examples: list[Examples]) -> list[Examples]:
    """Give each page its title, first words, URL or name, and any query and thumbnail."""
    ids = [page.page_id for each in examples for pages in each.ends.values() for page in pages]
    without_text = evidence.page_files.index.isin(set(ids) - evidence.openings.keys())
    titles = evidence.openings | read_titles(evidence.page_files[without_text])

    def titled(page: ExamplePage) -> ExamplePage:
        title = titles.get(page.page_id or -1) or page.link or page.name
        if len(title) > _LONGEST_TITLE:
            title = f"{title[:_LONGEST_TITLE]}…"
        if page.query:
            title += f" (for “{page.query}”)"
        if page.page_id not in evidence.thumbnails:
            return replace(page, title=title)
        encoded = base64.b64encode(evidence.thumbnails[page.page_id]).decode()
        return replace(page, title=title, thumbnail=f"data:image/jpeg;base64,{encoded}")

    return [
        replace(each, ends={end: list(map(titled, pages)) for end, pages in each.ends.items()})
        for each in examples
    ]


def _table(evidence: Evidence, examples: list[Examples]) -> PaperTable:
    data = pd.DataFrame(
        {name: getattr(each, name) for name in (*GROUP, "feature")} | {"end": end} | asdict(page)
        for each in examples
        for end, pages in each.ends.items()
        for page in pages
    ).drop(columns=["thumbnail", "query"])
    data = data.astype({"page_id": "Int64", "value": float})
    pages = [page for each in examples for pages in each.ends.values() for page in pages]
    vocabulary = evidence.vocabulary
    page_header = capitalised(vocabulary.noun("page"))
    columns = {
        page_header: data["title"],
        "Value": [page.shown_value for page in pages],
        capitalised(vocabulary.relevant): data["relevant"].astype(str)
        + " of "
        + data["judgements"].astype(str),
    }
    headings = []
    for row in data.itertuples():
        feature = f"{row.end} {vocabulary.feature(row.feature)}"
        place = "" if row.context == "all" else vocabulary.place(row.context, row.group)
        headings.append(", ".join(filter(None, [heading(evidence, row.study), feature, place])))
    shown = pd.DataFrame(columns).set_axis(headings)
    if evidence.description:  # These depend on where the pages lie, and when they were stored.
        data = data.drop(columns=["page_id", "name"])
    title, caption = map(vocabulary.reworded, ("Chosen pages and their values", _CAPTION))
    return PaperTable("examples", title, caption, data, shown, (page_header,))


SECTION = Section("examples", "Examples", _content)
