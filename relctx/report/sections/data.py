"""The section on the data: the audit, and the size of each group."""

from collections.abc import Iterator

import pandas as pd

from relctx.contexts.data.assumptions import participants_note
from relctx.report.evidence import Evidence
from relctx.report.paper_tables import PaperTable, labelled
from relctx.report.section import Content, Finding, Kind, Section
from relctx_extractors.catalogue import CATALOGUE

_AUDITED = {
    "rows": "Rows read",
    "unjudged": "Unjudged",
    "rejected": "Rejected",
    "judgements": "Judgements",
    "matched": "Matched to a page",
    "unmatched": "Matched to no page",
    "duplicate_judgements": "Repeated in a session",
    "ties": "Pages with tied votes",
}


def _content(evidence: Evidence) -> Content:
    return Content(tables=[_audit(evidence), _counts(evidence)])


def _findings(evidence: Evidence, study: str) -> Iterator[Finding]:
    totals = {e.item: e.number for e in evidence.audit if e.study == study and e.name is None}
    if not totals["matched"]:
        detail = f"So the {len(CATALOGUE)} page features are not used."
        yield Finding("No judged page is stored.", [detail], Kind.CAVEAT)
    elif totals["unmatched"]:
        headline = f"{totals['unmatched']:,} of {totals['judgements']:,} judgements match no page."
        detail = "They are left out, so the results describe only the pages that were saved."
        yield Finding(headline, [detail], Kind.CAVEAT)
    context = next(each for (name, _), each in evidence.contexts.items() if name == study)
    if assumed := participants_note(context.splitter.study):
        headline, detail = assumed.split(". ", 1)
        yield Finding(f"{headline}.", [detail], Kind.CAVEAT)


def _audit(evidence: Evidence) -> PaperTable:
    totals = {(e.study, e.item): e.number for e in evidence.audit if e.name is None}
    data = pd.DataFrame(
        {"study": study} | {item: totals[study, item] for item in _AUDITED}
        for study in evidence.studies
    )
    shown = data.rename(columns={"study": "Study"} | _AUDITED).astype(str)
    caption = (
        f"The warehouse holds {totals[None, 'pages']:,} pages, of which "
        f"{totals[None, 'duplicate_pages']:,} are copies of others. Files that could not be read "
        f"as pages: {totals[None, 'extraction_problems']:,}. The command relctx status lists each "
        "case."
    )
    return PaperTable("audit", "Data audit", caption, data, shown)


def _counts(evidence: Evidence) -> PaperTable:
    groups = [group for context in evidence.contexts.values() for group in context.all_groups]
    data = pd.DataFrame(group.label | group.counts() for group in groups)
    headers = {
        "judgements": "Judgements",
        "relevant_judgements": "Relevant judgements",
        "relevant_documents": "Relevant documents",
        "nonrelevant_documents": "Non-relevant documents",
        "discarded_documents": "Ties",
        "missing_pages": "Pages not stored",
    }
    columns = {title: data[name].astype(str) for name, title in headers.items()}
    shown = labelled(evidence, data, columns)
    caption = "A document is a page with its group's majority vote, whether or not it is stored."
    return PaperTable("table-8-4", "Table 8.4. Judgements and documents", caption, data, shown)


SECTION = Section("data", "Data", _content, _findings)
