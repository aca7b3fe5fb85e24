"""The tables of the audits. A table's CSV file has every row and column, also those not shown."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from relctx.contexts.effects.inference.pattern import STRENGTH, WEIGHTS
from relctx.contexts.judges.coefficients import ALPHA, KAPPA, RATE_DIFFERENCE
from relctx.contexts.judges.rankings import TAU
from relctx.contexts.judges.wording.audit import Audit
from relctx.contexts.judges.wording.of_agreement import best_judge, judged_shares, score_shifts
from relctx.contexts.judges.wording.of_features import FEATURES_DESCRIBED, ranked_features
from relctx.output.numbers import counts, formatted, intervals, p_values
from relctx.output.text import capitalised
from relctx.report.evidence.gathering import Evidence
from relctx.report.parts.tables import PaperTable, heading

_VERSUS_BEST = "p tests the difference from the best judge, and allows for all pairs of judges."
_PATTERNS = {WEIGHTS: "bias", STRENGTH: "strength"}


def agreement_table(evidence: Evidence, audits: Sequence[Audit]) -> PaperTable:
    def cells(audit: Audit) -> pd.DataFrame:
        rows = audit.agreement.set_index(["measure", "judge"]).sort_index()
        order = [*audit.ceiling["judge"].unique(), *audit.judges]
        kappas, alphas, rates = (
            rows.loc[measure].reindex(order) for measure in (KAPPA, ALPHA, RATE_DIFFERENCE)
        )
        columns = {
            "Items": counts(kappas["items"]),
            "Kappa (95% CI)": intervals(kappas, "estimate", "z.2f"),
            "p": p_values(kappas["versus_best_p"]),
            "Alpha": formatted(alphas["estimate"], "z.2f"),
            "Rate diff.": formatted(rates["estimate"], "z.1f"),
        }
        return _by_judge(audit, columns, _heading(evidence, audits, audit))

    shown = _without_empty_p(pd.concat(map(cells, audits)))
    words = evidence.vocabulary
    notes = [
        f"Kappa is for {words.relevant} or not, and alpha for the {words.plural('grade')}.",
        _VERSUS_BEST * ("p" in shown),
        f"Rate diff. is the judge's percentage of {words.relevant} items minus the reference's.",
    ]
    title = "Agreement of each judge with the reference"
    return _table(evidence, "judge-agreement", title, notes, "judge_agreement", shown)


def slopes_table(evidence: Evidence, audits: Sequence[Audit]) -> PaperTable:
    def cells(audit: Audit, feature: str) -> pd.DataFrame:
        rows = audit.bias[audit.bias["feature"] == feature].set_index("judge")
        if audit.bias["significant"].any():
            rows = rows[rows["significant"]]
        rows = rows.sort_values("estimate", ascending=False, kind="stable")
        columns = {
            "Slope": formatted(rows["judge_slope"], "z.2f"),
            "Ref. slope": formatted(rows["reference_slope"], "z.2f"),
            "Difference (95% CI)": intervals(rows, "estimate", "z.2f"),
            "p": p_values(rows["p_adjusted"]),
            "Pattern": rows["pattern"].map(_PATTERNS).astype(object).fillna(""),
        }
        label = capitalised(audit.vocabulary.feature(feature))
        return _by_judge(audit, columns, _heading(evidence, audits, audit, label))

    def features(audit: Audit) -> list[str]:
        found = ranked_features(audit.bias[audit.bias["significant"]])
        return found[:FEATURES_DESCRIBED] or ranked_features(audit.bias)[:1]

    shown = pd.concat(cells(audit, feature) for audit in audits for feature in features(audit))
    patterns = set(shown["Pattern"])
    notes = [
        "The difference is the judge's slope minus the reference's (Ref.), in log odds per SD.",
        "p allows for the numbers of features and judges.",
        "Bias: no common factor of the reference's slopes accounts for it." * ("bias" in patterns),
        "Strength: several slopes differ by one factor." * ("strength" in patterns),
    ]
    is_found = any(audit.bias["significant"].any() for audit in audits)
    title = f"{'Significant' if is_found else 'Clearest'} differences in slopes"
    shown = shown.drop(columns="Pattern") if patterns == {""} else shown
    return _table(evidence, "judge-slopes", title, notes, "judge_bias", shown)


def rankings_table(evidence: Evidence, audits: Sequence[Audit]) -> PaperTable:
    def cells(audit: Audit) -> pd.DataFrame:
        taus = audit.measured(TAU).sort_values("estimate", ascending=False, kind="stable")
        columns = {
            "Tau (95% CI)": intervals(taus, "estimate", "z.2f"),
            "p": p_values(taus["versus_best_p"]),
            "Shift": formatted(score_shifts(audit).reindex(taus.index), "z.3f"),
            "% judged": formatted(judged_shares(audit).reindex(taus.index), "z.0f"),
        }
        return _by_judge(audit, columns, _heading(evidence, audits, audit))

    shown = _without_empty_p(pd.concat(map(cells, audits)))
    notes = [
        _VERSUS_BEST * ("p" in shown),
        "Shift is the systems' mean score under the judge, minus that under the reference.",
    ]
    title = "Agreement on the ranking of systems"
    table = _table(evidence, "judge-rankings", title, notes, "judge_agreement", shown)
    return replace(table, data=table.data[table.data["measure"] == TAU])


def systems_table(evidence: Evidence, audits: Sequence[Audit]) -> PaperTable:
    """The scores under the judge whose ranking is closest to the reference's."""

    def cells(audit: Audit) -> pd.DataFrame:
        rows = audit.systems.dropna(subset="estimate")
        taus = audit.measured(TAU).dropna(subset="estimate")
        judge = best_judge(taus) if len(taus) else rows["judge"].iloc[0]
        rows = rows[rows["judge"] == judge].sort_values("estimate", ascending=False, kind="stable")
        columns = {
            "System": rows["system"],
            "Estimate (95% CI)": intervals(rows, "estimate", ".3f"),
            "Reference": formatted(rows["reference_score"], "z.3f"),
            "Judge's": formatted(rows["judge_score"], "z.3f"),
        }
        label = f"{rows['measure'].iloc[0]}, with {audit.name(judge)} as the judge"
        under = _heading(evidence, audits, audit, label)
        return pd.DataFrame(columns).set_axis([under] * len(rows))

    shown = pd.concat(map(cells, audits))
    notes = ["The estimate is the reference's score, as far as both sets of labels can tell it."]
    if all((each.systems["topics"] == each.systems["reference_topics"]).all() for each in audits):
        shown = shown.drop(columns="Reference")
        shown = shown.rename(columns={"Estimate (95% CI)": "Reference's (95% CI)"})
        notes = ["The scores under the reference's labels, and under the judge's."]
    return _table(evidence, "judge-systems", "Scores of the systems", notes, "judge_systems", shown)


def _table(
    evidence: Evidence, name: str, title: str, notes: list[str], view: str, shown: pd.DataFrame
) -> PaperTable:
    data, caption = evidence.rows[view], " ".join(filter(None, notes))
    return PaperTable(name, title, caption, data, shown, ("Judge", "System", "Pattern"))


def _by_judge(audit: Audit, columns: Mapping[str, pd.Series], under: str) -> pd.DataFrame:
    """Columns that are indexed by judge, after the judges' names and under a heading."""
    table = pd.DataFrame(columns)
    table.insert(0, "Judge", list(map(audit.name, table.index)))
    return table.set_axis([under] * len(table))


def _heading(evidence: Evidence, audits: Sequence[Audit], audit: Audit, subject: str = "") -> str:
    """An audit needs a heading only beside others."""
    whose = heading(evidence, audit.study, audit.context) if len(audits) > 1 else ""
    return ": ".join(filter(None, [whose, subject]))


def _without_empty_p(shown: pd.DataFrame) -> pd.DataFrame:
    return shown if shown["p"].str.contains(r"\d").any() else shown.drop(columns="p")
