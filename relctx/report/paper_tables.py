"""A report's tables. The thesis's keep its numbers, 8.4 to 8.7."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from relctx.contexts.protocol.results import COMBINED
from relctx.report.evidence import GROUP, Evidence

_TOP_FEATURES = 20
_SUMMARY = "All groups"
_NONE = "\N{EN DASH}"
_NAMES = ("Study", "Context", "Group")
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


@dataclass(frozen=True)
class PaperTable:
    name: str
    """Of its files."""
    title: str
    caption: str
    data: pd.DataFrame
    """Unrounded, for CSV."""
    shown: pd.DataFrame
    """Text, under headers for people."""
    left: tuple[str, ...] = (*_NAMES, "Category", "Feature", "Note")
    """The headers of the columns that hold words."""

    def sections(self) -> Iterator[tuple[str, list[dict[str, str]]]]:
        """Its rows under headings, which on a narrow screen leave more room than columns do."""
        rows = self.shown
        if "Group" not in rows:
            yield "", rows.to_dict("records")
            return
        names = rows.filter(["Study", "Context"])
        filled = names.mask(names == "").ffill()
        for _, own in rows.groupby((names != "").any(axis="columns").cumsum()):
            *study, context = filled.loc[own.index[0]]
            parts = (
                [context]
                if context == _SUMMARY
                else [*study, "whole study" if context == "all" else context]
            )
            yield ": ".join(parts), own.drop(columns=names.columns).to_dict("records")


def audit_table(evidence: Evidence) -> PaperTable:
    totals = {(e.study, e.item): e.number for e in evidence.audit if e.name is None}
    data = pd.DataFrame(
        [
            {"study": study} | {item: totals[study, item] for item in _AUDITED}
            for study in evidence.studies
        ]
    )
    shown = data.rename(columns={"study": "Study"} | _AUDITED).astype(str)
    caption = (
        f"The warehouse holds {totals[None, 'pages']:,} pages, of which "
        f"{totals[None, 'duplicate_pages']:,} are copies of others. Files that could not be read "
        f"as pages: {totals[None, 'extraction_problems']:,}. The command relctx status lists each "
        "case."
    )
    return PaperTable("audit", "Data audit", caption, data, shown)


def result_tables(evidence: Evidence) -> Iterator[PaperTable]:
    yield _counts(evidence)
    if len(evidence.modelled):
        yield from (
            _overall(evidence),
            _by_category(evidence),
            _features(evidence),
            _held_out(evidence),
        )
    if len(evidence.impact):
        yield _impact(evidence)


def _counts(evidence: Evidence) -> PaperTable:
    divisions = evidence.divisions.values()
    data = pd.DataFrame(
        g.label | g.counts() for d in divisions for g in d.splitter.split(d.context)
    )
    headers = {
        "judgements": "Judgements",
        "relevant_judgements": "Relevant judgements",
        "relevant_documents": "Relevant documents",
        "nonrelevant_documents": "Non-relevant documents",
        "discarded_documents": "Ties",
        "missing_pages": "Pages not stored",
    }
    shown = _labelled(
        evidence, data, {title: data[name].astype(str) for name, title in headers.items()}
    )
    caption = "A document is a page with its group's majority vote, whether or not it is stored."
    return PaperTable("table-8-4", "Table 8.4. Judgements and documents", caption, data, shown)


def _overall(evidence: Evidence) -> PaperTable:
    gains = evidence.gains
    data = gains.drop_duplicates(GROUP)[[*GROUP, "documents", "detectable_gain"]]
    for gain, flag, category in (
        ("thesis_gain", "thesis_significant", "thesis_category"),
        ("gain", "significant", "category"),
    ):
        best = (
            gains[gains[flag]]
            .sort_values(gain, ascending=False, kind="stable")
            .drop_duplicates(GROUP)
        )
        data = data.merge(
            best[[*GROUP, gain]].assign(**{category: best["category"]}), "left", GROUP
        )
    data["context_mean"] = data.groupby(["study", "context"])["thesis_gain"].transform("mean")
    is_first = ~data.duplicated(["study", "context"])

    def best_of(gain: str, category: str) -> pd.Series:
        return (_points(data[gain]) + " " + data[category].astype(object).fillna("")).str.strip()

    columns = {
        "Documents": data["documents"].astype(str),
        "Thesis gain (optimistic)": best_of("thesis_gain", "thesis_category"),
        "Context mean": _points(data["context_mean"]).where(is_first, ""),
        "Held-out gain": best_of("gain", "category"),
        "Detectable gain": _points(data["detectable_gain"]),
    }
    caption = (
        "Each group's best significant category, by the thesis's procedure and held out, in points "
        "above 50%. A dash means that none is significant. The context mean is of the thesis gains."
    )
    left = (*_NAMES, "Thesis gain (optimistic)", "Held-out gain")
    return PaperTable(
        "table-8-5",
        "Table 8.5. Overall effect of context",
        caption,
        data,
        _labelled(evidence, data, columns),
        left,
    )


def _by_category(evidence: Evidence) -> PaperTable:
    gains = evidence.modelled
    data = pivot(
        gains.assign(value=gains["thesis_gain"].where(gains["thesis_significant"])), "value"
    )
    shown = _labelled(
        evidence,
        data.reset_index(),
        {name: _points(column).to_numpy() for name, column in data.items()},
    )
    for title, summary in (("Mean", data.mean()), ("SD", data.std())):
        cells = _points(summary, signed=title == "Mean")
        names = {"Context": _SUMMARY * (title == "Mean"), "Group": title}
        shown.loc[len(shown)] = dict.fromkeys(shown, "") | names | dict(cells)
    caption = (
        "The thesis's optimistic gain for each feature category, in points above 50%. A dash means "
        "not significant or degenerate, and is left out of the mean and standard deviation."
    )
    return PaperTable(
        "table-8-6",
        "Table 8.6. Performance of feature categories",
        caption,
        data.reset_index(),
        shown,
    )


def _features(evidence: Evidence) -> PaperTable:
    rows = evidence.selections.merge(evidence.modelled, on=[*GROUP, "category"])
    is_used = rows["thesis_significant"] & (
        (100 * rows["selection_rate"]).round(9) >= rows["thesis_cutoff"]
    )
    rows = rows.assign(
        selection_rate=100 * rows["selection_rate"], mean_gain=rows["thesis_gain"].where(is_used)
    )
    data = rows.groupby(["category", "feature"], as_index=False).agg(
        selection_rate=("selection_rate", "mean"),
        mean_gain=("mean_gain", "mean"),
        groups=("mean_gain", "count"),
    )
    data = data.sort_values("selection_rate", ascending=False, kind="stable", ignore_index=True)
    by_rate = data[:_TOP_FEATURES]
    by_gain = (
        data.dropna(subset="mean_gain").nlargest(_TOP_FEATURES, "mean_gain").reset_index(drop=True)
    )
    shown = pd.DataFrame(
        {
            "Rank": (by_rate.index + 1).astype(str),
            "By selection": by_rate["feature"] + " (" + by_rate["category"] + ")",
            "Rate (%)": _points(by_rate["selection_rate"], signed=False),
            "By gain": by_gain["feature"] + " (" + by_gain["category"] + ")",
            "Mean gain": _points(by_gain["mean_gain"]),
            "Groups": by_gain["groups"].astype(str),
        },
        by_rate.index,
    ).fillna("")
    caption = (
        "The features selected in the most splits, over all groups; and those with the highest "
        "mean thesis gain, over the groups whose significant model used them. Noise alone also "
        "fills such a table."
    )
    return PaperTable(
        "table-8-7",
        "Table 8.7. Effective features",
        caption,
        data,
        shown,
        ("By selection", "By gain"),
    )


def _held_out(evidence: Evidence) -> PaperTable:
    gains = evidence.modelled
    cells = pivot(
        gains.assign(
            value=_points(gains["gain"]) + gains["significant"].map({True: "*", False: ""})
        ),
        "value",
    )
    shown = _labelled(
        evidence,
        cells.reset_index(),
        {name: column.fillna("").to_numpy() for name, column in cells.items()},
    )
    caption = (
        "Balanced accuracy on test folds, in points above 50%. * Significant at 5%, after Holm's "
        "correction within the group."
    )
    return PaperTable("held-out-gains", "Held-out gains", caption, evidence.gains, shown)


def _impact(evidence: Evidence) -> PaperTable:
    data = evidence.impact
    columns = {
        "Gain": _points(data["gain"]),
        "Shuffled": _points(data["shuffled_gain"]),
        **{
            title: _formatted(data[name], "{:.3g}")
            for name, title in (("p_value", "p"), ("p_adjusted", "Adjusted p"))
        },
        "Shuffles": data["permutations"].astype(str),
        "Among": _formatted(data["unit"], "{}s"),
        "Matters": data["significant"].map({True: "yes", False: "not shown"}),
    }
    notes = (f" {row.context}: {row.note}" for row in data.dropna(subset="note").itertuples())
    caption = (
        "Each context's held-out combined gain, beside the mean gain of its shuffles."
        + "".join(notes)
    )
    shown = _labelled(evidence, data, columns)
    return PaperTable(
        "impact", "Does the context matter?", caption, data, shown, (*_NAMES, "Among", "Matters")
    )


def pivot(gains: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row for each group and a column for each category, both in their own order."""
    groups = pd.MultiIndex.from_frame(gains[GROUP].drop_duplicates())
    categories = sorted(gains["category"].unique(), key=lambda name: name == COMBINED)
    return gains.pivot(index=GROUP, columns="category", values=column).reindex(groups)[categories]


def _labelled(evidence: Evidence, rows: pd.DataFrame, columns: dict[str, object]) -> pd.DataFrame:
    """`columns` after the names of their rows. A study or context is named where it begins."""
    names = [name for name in GROUP[len(evidence.studies) == 1 :] if name in rows]
    labels = {
        name.capitalize(): rows[name].mask(rows.duplicated(GROUP[: GROUP.index(name) + 1]), "")
        for name in names
    }
    return pd.DataFrame(labels | columns).reset_index(drop=True)


def _points(values: pd.Series, *, signed: bool = True) -> pd.Series:
    return _formatted(values, "{:+z.1f}" if signed else "{:.1f}").str.replace("-", "\N{MINUS SIGN}")


def _formatted(values: pd.Series, form: str) -> pd.Series:
    texts = [_NONE if pd.isna(value) else form.format(value) for value in values]
    return pd.Series(texts, values.index, object)
