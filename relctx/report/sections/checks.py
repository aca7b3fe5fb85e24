"""The section on checks: the same questions under other choices, beside the main results."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from relctx.contexts.data.folding import HOST
from relctx.contexts.runs.freshness import Result
from relctx.output.numbers import MISSING
from relctx.output.text import counted, listed
from relctx.report.comparisons import Comparison, Outcome, compare_checks
from relctx.report.evidence import Evidence
from relctx.report.paper_tables import PaperTable, heading
from relctx.report.references import Paragraph
from relctx.report.section import Content, Finding, Section
from relctx.report.studies import check_in_words, named_results
from relctx_extractors.urls import typed_url

_SUBJECTS_NAMED = 5
_LEAST_HOSTS = 10
"""With fewer hosts than there are folds, the check by host cannot be run."""
_CHANGES = {
    "lost": "No longer significant",
    "new": "Significant only in the check",
    "not tested": "Tested in only one of the two",
}


def _content(evidence: Evidence) -> Content:
    comparisons = list(compare_checks(evidence))
    findings = list(_findings(comparisons))
    for study in evidence.studies:
        findings += _repeated_hosts(evidence, study)
    if not comparisons:
        introduction = (
            "No check is stored. To see whether a verdict depends on a choice, run its command "
            "again with another one, such as --relevant or --where. This section will compare them."
        )
        return Content(introduction, findings)
    introduction = "A check asks the same question with another choice. The main result stands."
    return Content(introduction, findings, tables=[_table(evidence, comparisons)])


def _by_check(comparisons: Sequence[Comparison]) -> dict[tuple[str, str], list[Comparison]]:
    alike: dict[tuple[str, str], list[Comparison]] = {}
    for comparison in comparisons:
        alike.setdefault((comparison.study, comparison.check), []).append(comparison)
    return alike


def _findings(comparisons: Sequence[Comparison]) -> Iterator[Finding]:
    for (study, check), own in _by_check(comparisons).items():
        verdicts = Counter(each.verdict for each in own)
        changed, compared = verdicts["lost"] + verdicts["new"], len(own) - verdicts["not tested"]
        result = f"{changed} of {counted(compared, 'verdict')} change{'s' if changed == 1 else ''}"
        if not changed:
            result = "no verdict changes" if compared else "no verdict could be compared"
        details = [
            f"{words}: {'; '.join(_first_few([e.subject for e in own if e.verdict == verdict]))}."
            for verdict, words in _CHANGES.items()
            if verdicts[verdict]
        ]
        yield Finding(study, f"With {check}, {result}.", details)


def _first_few(subjects: list[str]) -> list[str]:
    others = len(subjects) - _SUBJECTS_NAMED
    return [*subjects[:_SUBJECTS_NAMED], f"and {others} others"] if others > 1 else subjects


def _repeated_hosts(evidence: Evidence, study: str) -> Iterator[Finding]:
    """Say that hosts repeat, unless every analysis has already allowed for them."""
    results = [each for each in evidence.main if each.study == study]
    checked = [check.result for check in evidence.checks if check.result.study == study]
    allowed = {each.command for each in [*results, *checked] if _allows_for_hosts(each)}
    commands = [
        name for name in dict.fromkeys(each.command for each in results) if name not in allowed
    ]
    votes = results[0].groups.votes
    urls = votes.corpus.pages["url"].iloc[np.unique(votes.pages)].dropna()
    hosts = Counter(url.host for text in urls if (url := typed_url(text)))
    if len(hosts) == hosts.total() or not commands:
        return
    headline = f"Hosts repeat: {hosts.total():,} pages come from {counted(len(hosts), 'host')}."
    advice = "There are too few hosts to check that."
    if len(hosts) >= _LEAST_HOSTS:
        options = [
            f"{name} --{'cluster' if name == 'effects' else 'fold-by'} host" for name in commands
        ]
        advice = f"To check, run relctx {listed(options)}."
    yield Finding(study, headline, [f"A result may then reflect a few sites. {advice}"])


def _allows_for_hosts(result: Result) -> bool:
    return result.settings.get("fold_by") == HOST or HOST in result.settings.get("cluster", ())


def _caveats(evidence: Evidence, study: str) -> Iterator[str]:
    for (name, check), own in _by_check(list(compare_checks(evidence))).items():
        found = [each for each in own if each.main and each.checked and each.main.is_significant]
        if name == study and (lost := sum(each.verdict == "lost" for each in own)):
            yield (
                f"A check with {check} does not confirm {lost} of the "
                f"{counted(len(found), 'significant result')} that it repeats."
            )
    for finding in _repeated_hosts(evidence, study):
        yield " ".join([finding.headline, *finding.details])


def _table(evidence: Evidence, comparisons: Sequence[Comparison]) -> PaperTable:
    ordered = [each for own in _by_check(comparisons).values() for each in own]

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
            "Main result": _text(each.main),
            "Check": _text(each.checked),
            "Verdict": each.verdict,
        }

    places = ([heading(evidence, each.study), f"With {each.check}"] for each in ordered)
    shown = pd.DataFrame(map(cells, ordered), [": ".join(filter(None, own)) for own in places])
    caption = (
        "Each cell is an adjusted p, or a held-out gain with its 95% interval. A check is "
        "corrected in the same way as its main result. n counts judgements for an effect, and "
        "documents otherwise; a second number is the check's. * Significant at 5%. † Significant "
        "only before the correction over all groups."
    )
    data = pd.DataFrame(map(record, ordered))
    return PaperTable(
        "checks", "Main results and their checks", caption, data, shown, ("Test", "Verdict")
    )


def _text(outcome: Outcome | None) -> str:
    return outcome.text if outcome else MISSING


def _method(evidence: Evidence) -> Iterator[Paragraph]:
    repeated: dict[tuple[str, str], list[Result]] = {}
    for check in evidence.checks:
        repeated.setdefault((check.result.study, check_in_words(check)), []).append(check.result)
    sentences = [
        f"As a check, we repeated {named_results(results)} of {study} with {words}."
        for (study, words), results in repeated.items()
    ]
    if sentences:
        yield [" ".join(sentences)]


SECTION = Section("checks", "Checks", _content, caveats=_caveats, method=_method)
