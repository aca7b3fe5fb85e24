"""The section on the data: the groups, and what became of every row."""

from collections.abc import Iterator

import pandas as pd

from relctx.contexts.data.assumptions import participants_note
from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.impact.analysis import IMPACT
from relctx.output.numbers import counts, formatted, points
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import grades, named_results, selections, size
from relctx.report.parts.section import Content, Finding, Section
from relctx.report.parts.tables import PaperTable, by_group, heading

_AUDITED = {
    "rows": "Rows read",
    "unjudged": "Unjudged",
    "rejected": "Rejected",
    "judgements": "Judgements",
    "matched": "Matched to a page",
    "unmatched": "Matched to no page",
    "duplicate_judgements": "Repeated in a session",
    "ties": "Items with tied votes",
}


def _content(evidence: Evidence) -> Content:
    findings = [each for study in evidence.studies for each in _exclusions(evidence, study)]
    groups = [_groups(evidence)] if evidence.contexts else []
    return Content(findings=findings, tables=[*groups, _audit(evidence)])


def _exclusions(evidence: Evidence, study: str) -> Iterator[Finding]:
    """A study file gives its exclusions in words, so the methods have them."""
    chosen = [] if evidence.description else selections(evidence, study)
    for results in chosen:
        if exclusions := results[0].exclusions:
            scope = f" for {named_results(results, evidence.vocabulary)}" if len(chosen) > 1 else ""
            condition = results[0].settings["where"]
            headline = f"Only judgements that satisfy “{condition}” were kept{scope}."
            yield Finding(study, headline, [str(exclusions)])


def _caveats(evidence: Evidence, name: str) -> Iterator[str]:
    first, *others = selections(evidence, name)
    for results in others:
        other = results[0].groups.splitter.study
        vocabulary = evidence.vocabulary
        yield (
            f"Other data lies behind {named_results(results, vocabulary)}: "
            f"{size(other, vocabulary)}, with "
            f"{grades(other, vocabulary, is_relevant=True)} as relevant."
        )
    study = first[0].groups.splitter.study
    if study.has_pages and (unmatched := int(study.judged["page_id"].isna().sum())):
        yield (
            f"{unmatched:,} of {len(study.judged):,} judgements match no page. So the results on "
            "features describe only the pages that were saved."
        )
    elif not study.has_pages and evidence.totals(None)["pages"]:
        yield "No judged page is among the stored pages, so no feature of a saved page is used."
    # The other analyses say in their notes what they assume about participants.
    commands = {result.command for result in evidence.main if result.study == name}
    is_told = EFFECTS.command in commands or IMPACT.command in commands
    if not is_told and (note := participants_note(study)):
        yield note


def _groups(evidence: Evidence) -> PaperTable:
    data = pd.DataFrame(
        group.label
        | {"judgements": len(group.rows), "pages": group.page_count}
        | context.splitter.describe(group)
        for context in evidence.contexts.values()
        for group in context.all_groups
    )
    columns = {"Judgements": counts(data["judgements"]), "Pages": counts(data["pages"])}
    if data["participants"].notna().any():
        columns["Participants"] = counts(data["participants"])
    columns["% relevant"] = points(data["rate"], signed=False)
    caption = "The judgements that were analysed, with or without a saved page."
    if data["agreement"].notna().any():
        columns["Agreement"] = formatted(data["agreement"], "z.2f")
        caption += (
            " Agreement is Krippendorff's alpha of the grades, over the items with several raters: "
            "1 is perfect, and 0 is what chance gives."
        )
        if data["participants"].isna().any():
            caption += " Without known participants, each judgement counts as another rater's."
    vocabulary = evidence.vocabulary
    columns = {vocabulary.reworded(header): cells for header, cells in columns.items()}
    shown = by_group(evidence, data, columns)
    shown = shown.rename(columns={"% relevant": f"% {vocabulary.relevant}"})
    return PaperTable("groups", "Groups", vocabulary.reworded(caption), data, shown)


def _audit(evidence: Evidence) -> PaperTable:
    data = pd.DataFrame(
        {"study": study} | {item: evidence.totals(study)[item] for item in _AUDITED}
        for study in evidence.studies
    )
    lines = data.melt("study", var_name="item", ignore_index=False).sort_index(kind="stable")
    lines = lines.reset_index(drop=True)
    has_pages = lines["study"].isin(data["study"][data["matched"] > 0])
    lines = lines[has_pages | ~lines["item"].isin(["matched", "unmatched"])]
    items = lines["item"].map(_AUDITED).map(evidence.vocabulary.reworded)
    shown = pd.DataFrame({"Item": items, "Number": counts(lines["value"])})
    shown = shown.set_axis([heading(evidence, study) for study in lines["study"]])
    caption = "Every row of the imported table, before any condition left judgements out."
    if has_pages.any():
        stored = evidence.totals(None)
        caption += (
            f" Saved pages: {stored['pages']:,}. Copies among them: {stored['duplicate_pages']:,}. "
            f"Files that could not be read as pages: {stored['extraction_problems']:,}."
        )
    return PaperTable("audit", "Data audit", caption, data, shown, ("Item",), is_detail=True)


SECTION = Section("data", "Data", _content, caveats=_caveats, is_in_paper=False)
