"""The result of `audit_judges`: the findings in words, and one of its tables."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd
from rich.text import Text

from relctx.cli.tables.layout import heading, paragraph, plain_table
from relctx.contexts.judges.coefficients import KAPPA, RATE_DIFFERENCE
from relctx.contexts.judges.wording.audit import Audit, audits_of
from relctx.contexts.judges.wording.of_agreement import agreement_sentences, ranking_sentences
from relctx.contexts.judges.wording.of_features import feature_sentences
from relctx.output.numbers import p_values
from relctx.output.vocabulary import Vocabulary

_HEADERS = {"kappa_grades": "of grades", RATE_DIFFERENCE: "rate"}
_KEY = "± gives the 95% interval."
_KEYS = {
    "agreement": f"{_KEY} The rate is the judge's percentage of relevant items minus the "
    "reference's.",
    "bias": f"{_KEY} A slope is the change in the log odds of relevance for one standard deviation "
    "of a feature. p allows for the effects that both share, and for the numbers of features and "
    "judges.",
    "systems": f"{_KEY} The estimate is the reference's score, as far as both can tell it.",
    "confusion": "Each row is a grade of the reference, and each column a grade of the judge.",
}


def judges_table(
    tables: Mapping[str, pd.DataFrame], settings: Mapping[str, Any], show: str
) -> Iterator[Text]:
    for audit in audits_of(tables, settings, Vocabulary(names_features=True)):
        yield heading(f"Study {audit.study}")
        rows = _LAYOUTS[show](audit)
        yield from plain_table(
            rows, rows.columns.difference(["judge", "feature", "system", "pattern"])
        )
        for sentences in _paragraphs(audit, show):
            if sentences:
                yield Text()
                yield from paragraph(" ".join(sentences))
        yield Text()
    yield from paragraph(_KEYS[show], "dim")


def _paragraphs(audit: Audit, show: str) -> list[list[str]]:
    """The default table comes with all the findings, and another with its own."""
    if show == "agreement":
        parts = agreement_sentences, feature_sentences, ranking_sentences
        return [list(sentences(audit)) for sentences in parts]
    if show == "bias":
        return [list(feature_sentences(audit)) or list(audit.bias["note"].dropna().unique())]
    return [list(ranking_sentences(audit))] if show == "systems" else []


def _agreement(audit: Audit) -> pd.DataFrame:
    rows = audit.agreement
    ceilings = rows["judge"][rows["ceiling"]].unique()
    counts = rows[rows["measure"] == KAPPA].set_index("judge")[["items"]]
    table = counts.loc[[*ceilings, *audit.judges]]
    for measure, measured in rows.set_index("judge").groupby("measure", sort=False):
        form = "+z.0f" if measure == RATE_DIFFERENCE else "z.2f"
        table[_HEADERS.get(measure, measure)] = _with_margins(measured, form)
    return table.fillna("").reset_index()


def _bias(audit: Audit) -> pd.DataFrame:
    rows = audit.bias.dropna(subset="feature").sort_values(["p_adjusted", "p_value"], kind="stable")
    return rows[["judge", "feature"]].assign(
        slope=_as_text(rows["judge_slope"], "+z.2f"),
        reference=_as_text(rows["reference_slope"], "+z.2f"),
        difference=_with_margins(rows, "+z.2f"),
        p=p_values(rows["p_adjusted"]),
        pattern=rows["pattern"].fillna(""),
    )


def _systems(audit: Audit) -> pd.DataFrame:
    rows = audit.systems.sort_values(["judge", "estimate"], ascending=[True, False])
    return rows[["judge", "system"]].assign(
        estimate=_with_margins(rows, ".3f"),
        judge_score=_as_text(rows["judge_score"], ".3f"),
        reference_score=_as_text(rows["reference_score"], ".3f"),
        judged=_as_text(rows["judged_share"], ".0%"),
    )


def _confusion(audit: Audit) -> pd.DataFrame:
    rows = audit.confusion
    table = rows.pivot(
        index=["judge", "reference_position", "reference_grade"],
        columns=["judge_position", "judge_grade"],
        values="items",
    )
    table = table.sort_index(axis="columns").droplevel(0, axis="columns").droplevel(1)
    return table.fillna(0).map("{:,.0f}".format).reset_index(allow_duplicates=True)


def _with_margins(rows: pd.DataFrame, form: str) -> pd.Series:
    """Estimates as in "0.50 ±0.09". An interval that is cut at the measure's limit shows its
    longer side."""
    sides = rows["estimate"] - rows["ci_low"], rows["ci_high"] - rows["estimate"]
    margins = pd.concat(sides, axis="columns").max(axis="columns")
    texts = ["" if math.isnan(each) else f" ±{each:{form.lstrip('+')}}" for each in margins]
    return _as_text(rows["estimate"], form) + pd.Series(texts, rows.index, object)


def _as_text(values: pd.Series, form: str) -> pd.Series:
    texts = ["-" if math.isnan(value) else format(value, form) for value in values]
    return pd.Series(texts, values.index, object)


_LAYOUTS: dict[str, Callable[[Audit], pd.DataFrame]] = {
    "agreement": _agreement,
    "bias": _bias,
    "systems": _systems,
    "confusion": _confusion,
}
