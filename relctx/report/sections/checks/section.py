"""The section on checks: the same questions under other choices, beside the main results."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from relctx.contexts.runs.freshness import Check, Result
from relctx.output.numbers import MISSING
from relctx.output.text import counted, listed
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import check_in_words, named_results, with_basis
from relctx.report.grouping import grouped
from relctx.report.parts.section import Content, Finding, Section
from relctx.report.parts.tables import PaperTable, heading
from relctx.report.references import Paragraph
from relctx.report.sections.checks.comparisons import Comparison, compare_checks

_SUBJECTS_NAMED = 5
_CHANGES = {
    "lost": "No longer significant",
    "new": "Significant only in the check",
    "not tested": "Tested in only one of the two",
}


def _content(evidence: Evidence) -> Content:
    if not evidence.checks:
        introduction = (
            "No check is stored. To see whether a verdict depends on a choice, run its command "
            "again with another one, such as --relevant or --where. This section will compare them."
        )
        return Content(page_note=introduction)
    advice = (
        "The main result has the choices of the first run. To make a check the main result, remove "
        "the earlier runs with relctx remove --run ID."
    )
    comparisons = list(compare_checks(evidence))
    tables = [_table(evidence, comparisons)] if comparisons else []
    findings = list(_findings(evidence, comparisons))
    opening = "A check asks the same question with another choice."
    return Content(opening, findings, tables=tables, page_note=advice)


def _by_check(comparisons: Iterable[Comparison]) -> dict[tuple[str, str], list[Comparison]]:
    return grouped(comparisons, lambda comparison: (comparison.study, comparison.check))


def _alike_checks(evidence: Evidence) -> dict[tuple[str, str], list[Check]]:
    """The checks, by their study and by what they change."""
    return grouped(
        evidence.checks,
        lambda check: (check.result.study, check_in_words(evidence, check.result, check.main)),
    )


def _findings(evidence: Evidence, comparisons: Sequence[Comparison]) -> Iterator[Finding]:
    """A finding for every choice that was tried, even if none of its tests could be made."""
    by_check = _by_check(comparisons)
    for (study, choice), checks in _alike_checks(evidence).items():
        tests = by_check.get((study, choice), [])
        verdicts = Counter(each.verdict for each in tests)
        changed, compared = verdicts["lost"] + verdicts["new"], len(tests) - verdicts["not tested"]
        result = f"{changed} of {counted(compared, 'verdict')} change{'s' if changed == 1 else ''}"
        if not changed:
            result = "no verdict changes" if compared else "no verdict could be compared"
        details = [
            f"{words}: {'; '.join(_first_few([e.subject for e in tests if e.verdict == verdict]))}."
            for verdict, words in _CHANGES.items()
            if verdicts[verdict]
        ]
        results = [check.result for check in checks]
        main_runs = _runs(check.main for check in checks)
        origin = f"The check comes from {_runs(results)}, the main result from {main_runs}."
        headline = with_basis(evidence, f"With {choice}, {result}.", results)
        yield Finding(study, headline, details, page_note=origin)


def _runs(results: Iterable[Result]) -> str:
    """As in "run 1" or "runs 1 and 3"."""
    run_ids = [str(run_id) for run_id in sorted({result.run_id for result in results})]
    return f"{'run' if len(run_ids) == 1 else 'runs'} {listed(run_ids)}"


def _first_few(subjects: list[str]) -> list[str]:
    others = len(subjects) - _SUBJECTS_NAMED
    return [*subjects[:_SUBJECTS_NAMED], f"and {others} others"] if others > 1 else subjects


def _caveats(evidence: Evidence, study: str) -> Iterator[str]:
    for (name, check), tests in _by_check(compare_checks(evidence)).items():
        found = [each for each in tests if each.main and each.checked and each.main.is_significant]
        if name == study and (lost := sum(each.verdict == "lost" for each in tests)):
            yield (
                f"A check with {check} does not confirm {lost} of the "
                f"{counted(len(found), 'significant result')} that it repeats."
            )


def _table(evidence: Evidence, comparisons: Sequence[Comparison]) -> PaperTable:
    ordered = [each for tests in _by_check(comparisons).values() for each in tests]

    def record(each: Comparison) -> dict[str, object]:
        names = {name: getattr(each, name) for name in ("study", "command", "check", "subject")}
        numbers = {
            f"{side}_{name}": getattr(outcome, name, None)
            for side, outcome in (("main", each.main), ("check", each.checked))
            for name in ("size", "gain", "p_adjusted", "is_significant")
        }
        return names | numbers | {"verdict": each.verdict}

    def cells(each: Comparison) -> dict[str, str]:
        sizes = dict.fromkeys(f"{side.size:,}" for side in (each.main, each.checked) if side)
        return {
            "Test": each.subject,
            "n": " / ".join(sizes),
            "Main result": each.main.text if each.main else MISSING,
            "Check": each.checked.text if each.checked else MISSING,
            "Verdict": each.verdict,
        }

    places = ([heading(evidence, each.study), f"With {each.check}"] for each in ordered)
    shown = pd.DataFrame(map(cells, ordered), [": ".join(filter(None, at)) for at in places])
    caption = (
        "Each cell is an adjusted p, or a held-out gain with its 95% interval. A check is "
        "corrected in the same way as its main result. n counts judgements for an effect, and "
        "documents otherwise; a second number is the check's. * Significant at 5%. † Significant "
        "only before the correction over all groups."
    )
    data = pd.DataFrame(map(record, ordered))
    title = "Main results and their checks"
    return PaperTable("checks", title, caption, data, shown, ("Test", "Verdict"))


def _method(evidence: Evidence) -> Iterator[Paragraph]:
    vocabulary = evidence.vocabulary
    sentences = [
        f"As a check, we repeated {named_results((each.result for each in checks), vocabulary)} "
        f"of {study} with {choice}."
        for (study, choice), checks in _alike_checks(evidence).items()
    ]
    if sentences:
        yield [" ".join(sentences)]


SECTION = Section("checks", "Checks", _content, caveats=_caveats, method=_method)
