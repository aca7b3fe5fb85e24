"""The section with example pages behind each finding."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.effects.wording.of_features import FeatureVerdict
from relctx.contexts.gains.analysis import GAINS
from relctx.output.text import capitalised
from relctx.report.evidence.gathering import GROUP, Evidence
from relctx.report.parts.example_pages import ExamplePage, Examples, choose_examples
from relctx.report.parts.section import Content, Section
from relctx.report.parts.tables import PaperTable, Row, heading, table_of_rows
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
    if not (examples := list(filter(None, chosen))):
        return None
    pages = [page for each in examples for page in each.pages]
    _add_titles(evidence, pages)
    introduction, note = map(evidence.vocabulary.reworded, (_INTRODUCTION, _LINKS))
    tables = [_table(evidence, examples)]
    pictures = list(filter(None, [thumbnail_chart(examples[0], evidence.vocabulary)]))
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
    if not evidence.results(GAINS):
        return
    leading = leading_features(evidence).query("holds").drop_duplicates(GROUP)
    leading = leading.drop_duplicates(["study", "context", "feature"])
    rest = [row for row in leading.itertuples() if (row.study, row.context) not in covered]
    for row in rest[:_GAINS_ILLUSTRATED]:
        context = evidence.result(GAINS, row.study, row.context).groups
        yield context, row.group, _with_label(context, row)


def _with_label(context: ContextGroups, row: Any) -> str:
    """A gain's feature. A nominal one has no ends, so it gets its commonest label."""
    values, _, is_nominal = feature_values(context, row.group, row.feature)
    if not is_nominal or not len(values):
        return str(row.feature)
    commonest = int(pd.Series(values).mode().iloc[0])
    return f"{row.feature}={context.votes.corpus.labels[row.feature][commonest]}"


def _add_titles(evidence: Evidence, pages: list[ExamplePage]) -> None:
    """Give each page its title, first words, URL or name, and any query and thumbnail."""
    ids = {page.page_id for page in pages}
    without_text = evidence.page_files.index.isin(ids - evidence.openings.keys())
    titles = evidence.openings | read_titles(evidence.page_files[without_text])
    for page in pages:
        page.title = titles.get(page.page_id or -1) or page.link or page.name
        if len(page.title) > _LONGEST_TITLE:
            page.title = f"{page.title[:_LONGEST_TITLE]}…"
        if page.query:
            page.title += f" (for “{page.query}”)"
        page.thumbnail = evidence.thumbnails.get(page.page_id or -1)


def _table(evidence: Evidence, examples: list[Examples]) -> PaperTable:
    vocabulary, records, rows = evidence.vocabulary, [], []
    page_header = capitalised(vocabulary.noun("page"))
    for each in examples:
        names = {name: getattr(each, name) for name in (*GROUP, "feature")}
        place = "" if each.context == "all" else vocabulary.place(each.context, each.group)
        for end, pages in each.ends.items():
            feature = f"{end} {vocabulary.feature(each.feature)}"
            under = ", ".join(filter(None, [heading(evidence, each.study), feature, place]))
            for page in pages:
                records.append(names | {"end": end} | asdict(page))
                cells = {page_header: page.title, "Value": page.shown_value}
                cells[capitalised(vocabulary.relevant)] = f"{page.relevant} of {page.judgements}"
                rows.append(Row(under, cells))
    data = pd.DataFrame(records).drop(columns=["thumbnail", "query"])
    data = data.astype({"page_id": "Int64", "value": float})
    if evidence.description:  # These depend on where the pages lie, and when they were stored.
        data = data.drop(columns=["page_id", "name"])
    title, caption = map(vocabulary.reworded, ("Chosen pages and their values", _CAPTION))
    return table_of_rows("examples", title, [caption], data, rows, (page_header,))


SECTION = Section("examples", "Examples", _content)
