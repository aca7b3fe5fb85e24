"""The result of `context_groups`: a table for each study."""

from collections.abc import Iterator

import pandas as pd
from rich.text import Text

from relctx.cli.tables.layout import heading, paragraph, plain_table

_DOCUMENTS = ["relevant_documents", "nonrelevant_documents", "discarded_documents", "missing_pages"]
_UNITS = ["participants", "sessions", "topics", "queries", "pages", "hosts"]
_KEY = (
    "Rate is the share of judgements that say relevant. Agreement is Krippendorff's alpha, on the "
    "documents that several participants judged: 1 is perfect, and 0 is chance. A document is a "
    "page for a topic. It takes the majority of its judgements, and is discarded if they tie."
)


def groups_table(groups: pd.DataFrame) -> Iterator[Text]:
    for number, (study, rows) in enumerate(groups.groupby("study", sort=False)):
        if number > 0:
            yield Text()
        yield heading(f"Study {study}")
        judgements = rows[["context", "group", "judgements", "relevant_judgements"]].assign(
            rate=rows["rate"].map("{:.1f}%".format, na_action="ignore"),
            agreement=rows["agreement"].map("{:z.2f}".format, na_action="ignore"),
        )
        yield from plain_table(judgements.dropna(axis="columns", how="all"), ("rate", "agreement"))
        yield Text()
        yield from plain_table(
            rows[["context", "group", *_UNITS]].dropna(axis="columns", how="all")
        )
        yield Text()
        yield from plain_table(rows[["context", "group", *_DOCUMENTS]])
    yield Text()
    yield from paragraph(_KEY, "dim")
