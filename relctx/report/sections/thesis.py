"""The appendix that repeats the thesis's Tables 8.4 to 8.7, with its optimistic gains."""

from collections.abc import Iterator

import pandas as pd

from relctx.contexts.gains.analysis import GAINS
from relctx.contexts.protocol.results import COMBINED
from relctx.output.numbers import counts, points
from relctx.output.text import counted
from relctx.report.evidence.gathering import GROUP, Evidence
from relctx.report.parts.meanings import meaning
from relctx.report.parts.section import Content, Finding, Section
from relctx.report.parts.tables import PaperTable, by_group
from relctx.report.sections.gains.rows import count_groups, pivot, with_selection

_TOP_FEATURES = 20


def _content(evidence: Evidence) -> Content:
    introduction = (
        "These repeat the tables of chapter 8 of Masegosa's thesis, for comparison with the "
        "literature."
    )
    if not evidence.results(GAINS) or with_selection(evidence, evidence.gains).empty:
        return Content(introduction, tables=[_counts(evidence)])
    gains = with_selection(evidence, evidence.rows["context_gains"]).dropna(subset="gain")
    introduction += (
        " A thesis gain uses the features chosen in at least 50%, 80% or 90% of all splits, and "
        "keeps the best of the three. It is optimistic, so report the held-out gains."
    )
    features = _features(evidence, gains)
    tables = [_counts(evidence), _overall(evidence), _by_category(evidence, gains), features]
    findings = [_finding(evidence, study) for study in gains["study"].unique()]
    return Content(introduction, findings, tables=[*tables, *_glossary(features)])


def _finding(evidence: Evidence, study: str) -> Finding:
    gains = with_selection(evidence, evidence.of_study("context_gains", study))
    noise = with_selection(evidence, evidence.noise_rows["context_gains"]).query("study == @study")
    detail = "Its test pages help to choose its features, so it often finds gains in noise."
    if noise["gain"].notna().any():
        contexts = "; ".join(noise["context"].unique())
        detail += (
            f" With this study's labels shuffled (contexts: {contexts}), it finds one in "
            f"{_share(noise, 'thesis_significant')}, and the held-out test in "
            f"{_share(noise, 'significant')}."
        )
    found = _share(gains, "thesis_significant")
    return Finding(study, f"The thesis's optimistic procedure finds a gain in {found}.", [detail])


def _counts(evidence: Evidence) -> PaperTable:
    of_gains = {(result.study, result.context): result.groups for result in evidence.results(GAINS)}
    contexts = (evidence.contexts | of_gains).values()
    groups = [group for context in contexts for group in context.all_groups]
    data = pd.DataFrame(group.label | group.counts() for group in groups)
    headers = {
        "judgements": "Judgements",
        "relevant_judgements": "Relevant judgements",
        "relevant_documents": "Relevant documents",
        "nonrelevant_documents": "Non-relevant documents",
        "discarded_documents": "Ties",
    }
    if any(context.splitter.study.has_pages for context in contexts):
        headers["missing_pages"] = "Pages not stored"
    shown = by_group(evidence, data, {title: counts(data[name]) for name, title in headers.items()})
    caption = "A document is a page for a topic, with its group's majority vote, stored or not."
    return PaperTable("table-8-4", "Table 8.4. Judgements and documents", caption, data, shown)


def _share(gains: pd.DataFrame, flag: str) -> str:
    """How many of the modelled groups have a flag set, such as "2 of 5 groups"."""
    modelled = count_groups(gains.dropna(subset="gain"))
    return f"{count_groups(gains[gains[flag]])} of {counted(modelled, 'group')}"


def _overall(evidence: Evidence) -> PaperTable:
    gains = with_selection(evidence, evidence.rows["context_gains"])
    gains = gains.assign(holds=evidence.gains["holds"].reindex(gains.index, fill_value=False))
    data = gains.drop_duplicates(GROUP)[[*GROUP, "documents", "detectable_gain"]]
    for gain, flag, category in (
        ("thesis_gain", "thesis_significant", "thesis_category"),
        ("gain", "holds", "category"),
    ):
        ranked = gains[gains[flag]].sort_values(gain, ascending=False, kind="stable")
        best = ranked.drop_duplicates(GROUP)[[*GROUP, gain, "category"]]
        data = data.merge(best.rename(columns={"category": category}), how="left", on=GROUP)
    data["context_mean"] = data.groupby(["study", "context"])["thesis_gain"].transform("mean")
    is_first = ~data.duplicated(["study", "context"])

    def best_of(gain: str, category: str) -> pd.Series:
        return (points(data[gain]) + " " + data[category].astype(object).fillna("")).str.strip()

    columns = {
        "Documents": counts(data["documents"]),
        "Thesis gain (optimistic)": best_of("thesis_gain", "thesis_category"),
        "Context mean": points(data["context_mean"]).where(is_first, ""),
        "Held-out gain": best_of("gain", "category"),
        "Detectable gain": points(data["detectable_gain"]),
    }
    caption = (
        "Each group's best significant category, by the thesis's procedure and held out, in points "
        "above 50%. A dash means that none is significant. The context mean is of the thesis gains."
    )
    title, shown = "Table 8.5. Overall effect of context", by_group(evidence, data, columns)
    text_columns = ("Thesis gain (optimistic)", "Held-out gain")
    return PaperTable("table-8-5", title, caption, data, shown, text_columns)


def _by_category(evidence: Evidence, gains: pd.DataFrame) -> PaperTable:
    significant_gains = gains["thesis_gain"].where(gains["thesis_significant"])
    data = pivot(gains.assign(value=significant_gains), "value")
    distinct = data.drop(columns=COMBINED) if len(data.columns) == 2 else data
    columns = {name: points(column).to_numpy() for name, column in distinct.items()}
    totals = [
        {"Group": "Mean", **points(distinct.mean())},
        {"Group": "SD", **points(distinct.std(), signed=False)},
    ]
    shown = by_group(evidence, data.reset_index(), columns)
    shown = pd.concat([shown, pd.DataFrame(totals, ["All groups"] * len(totals))])
    caption = (
        "The thesis's optimistic gain for each feature category, in points above 50%. A dash means "
        "not significant or degenerate, and is left out of the mean and standard deviation."
    )
    title = "Table 8.6. Performance of feature categories"
    return PaperTable("table-8-6", title, caption, data.reset_index(), shown)


def _features(evidence: Evidence, gains: pd.DataFrame) -> PaperTable:
    rows = evidence.rows["selected_features"].merge(gains, on=[*GROUP, "category"])
    percent = 100 * rows["selection_rate"]
    is_used = rows["thesis_significant"] & (percent.round(9) >= rows["thesis_cutoff"])
    rows = rows.assign(selection_rate=percent, mean_gain=rows["thesis_gain"].where(is_used))
    data = rows.groupby(["category", "feature"], as_index=False).agg(
        selection_rate=("selection_rate", "mean"),
        mean_gain=("mean_gain", "mean"),
        groups=("mean_gain", "count"),
    )
    data = data.sort_values("selection_rate", ascending=False, kind="stable", ignore_index=True)
    by_rate = data[:_TOP_FEATURES]
    by_gain = data.dropna(subset="mean_gain").nlargest(_TOP_FEATURES, "mean_gain").reset_index()
    columns = {
        "Rank": (by_rate.index + 1).astype(str),
        "By selection": by_rate["feature"] + " (" + by_rate["category"] + ")",
        "Rate (%)": points(by_rate["selection_rate"], signed=False),
        "By gain": by_gain["feature"] + " (" + by_gain["category"] + ")",
        "Mean gain": points(by_gain["mean_gain"]),
        "Groups": by_gain["groups"].astype(str),
    }
    shown = pd.DataFrame(columns, by_rate.index).fillna("").set_axis([""] * len(by_rate))
    caption = (
        "The features selected in the most splits, over all groups; and those with the highest "
        "mean thesis gain, over the groups whose significant model used them. Noise alone also "
        "fills such a table."
    )
    title = "Table 8.7. Effective features"
    return PaperTable("table-8-7", title, caption, data, shown, ("By selection", "By gain"))


def _glossary(features: PaperTable) -> Iterator[PaperTable]:
    """What the features of Table 8.7 mean, unless they are all the user's own."""
    cells = [*features.shown["By selection"], *features.shown["By gain"]]
    names = sorted({cell.partition(" (")[0] for cell in cells})
    data = pd.DataFrame(
        {"feature": name, "meaning": meaning(name)} for name in names if meaning(name)
    )
    if len(data):
        shown = data.rename(columns=str.capitalize).set_axis([""] * len(data))
        title, words = "The features of Table 8.7", ("Feature", "Meaning")
        yield PaperTable("feature-meanings", title, "", data, shown, words, is_detail=True)


SECTION = Section("thesis", "Appendix: the thesis's tables", _content, is_in_paper=False)
