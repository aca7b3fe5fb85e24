"""A report's findings, in plain sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from relctx.contexts.impact.analysis import least_shuffles
from relctx.contexts.protocol.gain_tests import ALPHA
from relctx.contexts.protocol.results import COMBINED
from relctx.report.evidence import GROUP, Evidence
from relctx.report.trends import direction, leading_features

_GROUPS_NAMED = 8


@dataclass(frozen=True)
class Finding:
    headline: str
    details: list[str]


def findings(evidence: Evidence, study: str) -> list[Finding]:
    gains, impact, noise = (
        rows[rows["study"] == study] for rows in (evidence.gains, evidence.impact, evidence.noise)
    )
    found = [*_predictability(evidence, gains), *_impact(evidence, impact, gains)]
    return [*found, *_cautions(evidence, study, gains, noise)]


def _predictability(evidence: Evidence, gains: pd.DataFrame) -> Iterator[Finding]:
    modelled = gains[gains["gain"].notna()]
    groups, unmodelled = _groups(modelled), _groups(gains) - _groups(modelled)
    too_small = [f"{_count(unmodelled, 'group')} could not be modelled."] * bool(unmodelled)
    if not groups:
        yield from [Finding("No group could be modelled.", list(gains["note"][:1]))] * len(
            gains[:1]
        )
        return
    # A category says more than `combined` does, so it speaks for its group where it can.
    significant = modelled[modelled["significant"]].assign(
        is_combined=lambda g: g["category"] == COMBINED
    )
    best = significant.sort_values(
        ["is_combined", "gain"], ascending=[True, False]
    ).drop_duplicates(GROUP)
    named = best.nlargest(_GROUPS_NAMED, "gain").sort_index()
    details = [_gain_sentence(evidence, row) for row in named.itertuples()]
    if len(best) > len(named):
        details.append(f"The tables give {_count(len(best) - len(named), 'more such group')}.")
    quiet = modelled[~modelled.groupby(GROUP)["significant"].transform("any")]
    if reach := list(quiet["detectable_gain"].dropna().round()):
        extent = " to ".join(dict.fromkeys(f"{points:.0f}" for points in (min(reach), max(reach))))
        varies = ", depending on the group," * (min(reach) < max(reach))
        subject = (
            f"In the other {_count(_groups(quiet), 'group')}" if len(best) else "In each group"
        )
        details.append(
            f"{subject}, no category is significantly better than chance. Only a gain of about "
            f"{extent} points{varies} was likely to be detected, so a smaller one may exist."
        )
    share = f"{len(best)} of {_count(groups, 'group')}"
    headline = (
        f"Relevance can be predicted in {share}."
        if len(best)
        else "Relevance is not shown to be predictable in any group."
    )
    yield Finding(headline, details + too_small)


def _gain_sentence(evidence: Evidence, row: Any) -> str:
    where = (
        "In the whole study" if row.context == "all" else f"Where {row.context} is “{row.group}”"
    )
    source = (
        "all categories together" if row.category == COMBINED else f"the {row.category} features"
    )
    sentence = (
        f"{where}, {source} are {row.gain:.1f} points more accurate than chance "
        f"(95% interval {row.ci_low:.1f} to {row.ci_high:.1f})."
    )
    leading = leading_features(evidence)
    own = leading[
        (leading[[*GROUP, "category"]] == [row.study, row.context, row.group, row.category]).all(
            axis=1
        )
    ]
    for feature in own["feature"][:1]:
        sign = direction(evidence.divisions[row.study, row.context], row.group, feature)
        tendency = (
            f", which tends to be {'higher' if sign > 0 else 'lower'} for relevant pages"
            * bool(sign)
        )
        sentence += f" The feature most often selected is {feature}{tendency}."
    if row.ci_low <= row.averaging_gain:
        sentence += (
            " But this may only show how often a page was judged: with these features shuffled "
            f"among the judgements, their averages still gain {row.averaging_gain:.1f} points."
        )
    if row.q_value > ALPHA:
        sentence += f" This does not survive a correction over all groups (q = {row.q_value:.2g})."
    return sentence


def _impact(evidence: Evidence, impact: pd.DataFrame, gains: pd.DataFrame) -> Iterator[Finding]:
    for row in impact.sort_values("significant", ascending=False, kind="stable").itertuples():
        *held, last = row.context.split(",")
        given = f", once {' and '.join(held)} is known" * bool(held)
        if not row.permutations:
            yield Finding(f"The context {row.context} could not be tested.", [row.note])
            continue
        verdict = "matters" if row.significant else "is not shown to matter"
        rivals = round(row.p_value * (row.permutations + 1)) - 1
        detail = (
            f"Its groups gain {row.gain:+z.1f} points, against {row.shuffled_gain:+z.1f} when it "
            f"is shuffled among {row.unit}s. {rivals or 'None'} of "
            f"{_count(row.permutations, 'shuffle')} did at least as well (adjusted p = "
            f"{row.p_adjusted:.2g})."
        )
        details = [detail, *([row.note] if pd.notna(row.note) else [])]
        needed = least_shuffles(evidence.tests_in_run[row.run_id])
        if row.permutations < needed and not row.significant:
            details.append(f"The shuffles were too few to show it: that needs {needed} or more.")
        yield Finding(f"The context {last} {verdict}{given}.", details)
    untested = [
        name for name in gains["context"].unique() if name not in ("all", *impact["context"])
    ]
    if untested:
        yield Finding(
            f"Not tested for whether it matters: {'; '.join(untested)}.",
            [
                "A gain in a group does not show that the context is its reason. The command "
                "relctx impact tests that."
            ],
        )


def _cautions(
    evidence: Evidence, study: str, gains: pd.DataFrame, noise: pd.DataFrame
) -> Iterator[Finding]:
    def tally(rows: pd.DataFrame, column: str) -> str:
        modelled = _groups(rows[rows["gain"].notna()])
        return f"{_groups(rows[rows[column]])} of {_count(modelled, 'group')}"

    if gains["gain"].notna().any():
        detail = "Its test pages help to choose its features, so it often finds gains in noise."
        if noise["gain"].notna().any():
            contexts = "; ".join(noise["context"].unique())
            detail += (
                f" With this study's labels shuffled (contexts: {contexts}), it finds one in "
                f"{tally(noise, 'thesis_significant')}, and the held-out test in "
                f"{tally(noise, 'significant')}."
            )
        found = tally(gains, "thesis_significant")
        yield Finding(f"The thesis's optimistic procedure finds a gain in {found}.", [detail])
    totals = {e.item: e.number for e in evidence.audit if e.study == study and e.name is None}
    if not totals["matched"]:
        yield Finding("No judged page is stored.", ["So the 116 page features are not used."])
    elif totals["unmatched"]:
        yield Finding(
            f"{totals['unmatched']:,} of {totals['judgements']:,} judgements match no page.",
            ["They are left out, so the results describe only the pages that were saved."],
        )


def _groups(gains: pd.DataFrame) -> int:
    return len(gains.drop_duplicates(GROUP))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
