"""Sentences on how far the judges agree with the reference, on items and on systems."""

from collections.abc import Iterator

import pandas as pd

from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.judges.coefficients import KAPPA, RATE_DIFFERENCE
from relctx.contexts.judges.rankings import TAU
from relctx.contexts.judges.wording.audit import Audit, in_prose, largest_p, span, with_interval
from relctx.output.numbers import number_text
from relctx.output.text import capitalised, counted, listed

_RIVALS_NAMED = 6


def agreement_sentences(audit: Audit) -> Iterator[str]:
    """The first sentence is the headline."""
    kappas = audit.measured(KAPPA).dropna(subset="estimate")
    if kappas.empty:
        yield f"No agreement with {audit.reference} on {audit.vocabulary.relevance} was measured."
    else:
        best = best_judge(kappas)
        row = kappas.loc[best]
        basis = counted(row["items"], "item")
        if row["topics"]:
            basis += f", {audit.vocabulary.counted(row['topics'], 'topic')}"
        if len(kappas) == 1:
            yield (
                f"The labels of {audit.name(best)} agreed with those of {audit.reference} with a "
                f"kappa of {in_prose(row, also=basis)}."
            )
        else:
            yield (
                f"Of the {len(kappas)} judges, {audit.name(best)} agreed best with "
                f"{audit.reference} by kappa ({with_interval(row)}; {basis})."
            )
            yield from _against_best(audit, kappas, "kappa")
        if isinstance(row["held_fixed"], str):
            units = [audit.vocabulary.plural(unit) for unit in row["held_fixed"].split(", ")]
            yield f"This holds for the study's own {listed(units)} only."
    if KAPPA in audit.ceiling.index:
        yield (
            f"The ceiling is the agreement among the people who make up the reference "
            f"(kappa {with_interval(audit.ceiling.loc[KAPPA])})."
        )
    yield from _rates(audit)
    yield from _skipped(audit)
    yield from _reasons(audit, KAPPA, "kappa")


def ranking_sentences(audit: Audit) -> Iterator[str]:
    """The first sentence is the headline. There is none without runs."""
    if audit.systems.empty:
        return
    taus = audit.measured(TAU).dropna(subset="estimate")
    systems = counted(audit.systems["system"].nunique(), "system")
    ranking = f"the {systems} by {audit.systems['measure'].iloc[0]}"
    if len(taus):
        best = best_judge(taus)
        row = taus.loc[best]
        basis = audit.vocabulary.counted(row["topics"], "topic")
        if len(taus) == 1:
            yield (
                f"The rankings of {ranking} under {audit.name(best)} and under {audit.reference} "
                f"agreed with a tau of {in_prose(row, also=basis)}."
            )
        else:
            yield (
                f"Of the {len(taus)} judges, {audit.name(best)} ranked {ranking} most like "
                f"{audit.reference} (tau {with_interval(row)}; {basis})."
            )
            yield from _against_best(audit, taus, "tau")
    yield from _scores(audit)
    yield from _reasons(audit, TAU, "tau")


def score_shifts(audit: Audit) -> pd.Series:
    """For each judge, the systems' mean score under it, minus the estimate for the reference."""
    rows = audit.systems.dropna(subset="estimate")
    return (rows["judge_score"] - rows["estimate"]).groupby(rows["judge"]).mean()


def judged_shares(audit: Audit) -> pd.Series:
    """For each judge, the percentage of the ranked pages that count which it labelled."""
    return 100 * audit.systems.dropna(subset="estimate").groupby("judge")["judged_share"].mean()


def best_judge(rows: pd.DataFrame) -> str:
    """The best judge among the rows of one measure that have an estimate."""
    return str(rows["best"].iloc[0] if len(rows) > 1 else rows.index[0])


def _against_best(audit: Audit, rows: pd.DataFrame, measure: str) -> Iterator[str]:
    """Which judges are shown to be worse than the best one, and which are not."""
    others = rows.drop(best_judge(rows))
    is_worse = (others["versus_best_p"] <= ALPHA) & (others["versus_best"] < 0)
    rivals, worse = others[~is_worse & others["versus_best_p"].notna()], others[is_worse]
    if len(rivals):
        names = [audit.name(judge) for judge in audit.judges if judge in rivals.index]
        yield (
            f"It was not shown to be better than {listed(names, most=_RIVALS_NAMED)}, whose "
            f"{measure} was {span(rivals['estimate'])}."
        )
    if len(worse):
        judges = audit.some(worse.index)
        if len(worse) > _RIVALS_NAMED and len(worse) + len(rivals) == len(others):
            judges = f"the other {len(worse)}"
        yield (
            f"It did better than {judges}, whose {measure} was {span(worse['estimate'])} "
            f"({largest_p(worse['versus_best_p'])})."
        )


def _rates(audit: Audit) -> Iterator[str]:
    rows = audit.measured(RATE_DIFFERENCE).dropna(subset="estimate")
    if rows.empty:
        return
    rate = number_text(rows["reference_rate"].iloc[0], 1)
    relevant = audit.vocabulary.relevant
    start = f"In the labels of {audit.reference}, {rate}% of the items were {relevant}."
    if len(rows) == 1:
        yield (
            f"{start} For {audit.name(rows.index[0])}, that share differed by "
            f"{in_prose(rows.iloc[0], 1, ' percentage points')}."
        )
        return
    differences = rows["estimate"]
    sides = {"higher": differences[differences > 0], "lower": -differences[differences < 0]}
    parts = [
        f"{direction} for {audit.some(sizes.index)} (by {span(sizes, 1)} percentage points)"
        for direction, sizes in sides.items()
        if len(sizes)
    ]
    yield f"{start} That share was {', and '.join(parts) or 'the same for every judge'}."


def _skipped(audit: Audit) -> Iterator[str]:
    rows = audit.measured(KAPPA)
    if len(skipping := rows[(rows["skipped"] > 0) & (rows["items"] > 0)]):
        lacked = "lacked" if len(skipping) == 1 else "each lacked"
        yield (
            f"Of the reference's items, {audit.some(skipping.index)} {lacked} "
            f"{span(skipping['skipped'], 0)}, and {'was' if len(skipping) == 1 else 'were'} "
            "compared on the rest."
        )


def _scores(audit: Audit) -> Iterator[str]:
    """How the judges shift the scores, and whether their labels corrected the reference's."""
    rows = audit.systems.dropna(subset="estimate")
    if rows.empty:
        return
    shifts, shares = score_shifts(audit), judged_shares(audit)
    whose = "the judges'" if len(shifts) > 1 else "the judge's"
    yield (
        f"Under {whose} labels, the mean score differed from that under {audit.reference} by "
        f"{span(shifts, 3)}."
    )
    corrected = rows[rows["topics"] > rows["reference_topics"]]
    if len(corrected):
        topics = audit.vocabulary.counted(corrected["topics"].max(), "topic")
        yield (
            f"The reference covered {corrected['reference_topics'].iloc[0]:,} of the {topics}, and "
            f"the estimates of its scores use {whose} labels for the others."
        )
    if shares.min() < 99.5:
        yield (
            f"{capitalised(whose)} labels covered {span(shares, 0)}% of the ranked "
            f"{audit.vocabulary.plural('page')} that count, and the others counted as not "
            f"{audit.vocabulary.relevant}."
        )


def _reasons(audit: Audit, measure: str, name: str) -> Iterator[str]:
    rows = audit.measured(measure)
    for note, judges in rows[rows["estimate"].isna()].groupby("note"):
        yield f"There is no {name} for {audit.some(judges.index)}. {note}"
