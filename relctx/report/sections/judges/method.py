"""The methods of an audit. They tell only of what was computed."""

from collections.abc import Iterator, Sequence

from relctx.contexts.effects.notes import units_in
from relctx.contexts.judges.analysis import JUDGES
from relctx.contexts.judges.wording.audit import Audit
from relctx.learning.normal_scores import LEAST_VARYING_PAGES
from relctx.output.text import counted, listed
from relctx.report import references
from relctx.report.evidence.gathering import Evidence
from relctx.report.references import Paragraph, Reference, reworded
from relctx_studies.grouping.design import PARTICIPANT

_JUDGES_NAMED = 6


def method_paragraphs(evidence: Evidence, audits: Sequence[Audit]) -> Iterator[Paragraph]:
    if not audits:
        return
    yield _agreement(evidence, audits)
    if any(audit.bias["p_value"].notna().any() for audit in audits):
        yield _slopes(evidence, audits)
    if any(len(audit.systems) for audit in audits):
        yield _systems(evidence, audits)


def _agreement(evidence: Evidence, audits: Sequence[Audit]) -> Paragraph:
    words = evidence.vocabulary
    units = {
        words.plural(unit): None
        for audit in audits
        for text in audit.agreement["generalises_over"].dropna()
        for unit in units_in(text)
    }
    paragraph: list[str | Reference] = [
        *dict.fromkeys(map(_panel, audits)),
        words.reworded("An item is a page for a topic. "),
        "We compared each judge with the reference on the items that both labelled, by "
        "Cohen's kappa",
        references.KAPPA,
        f" for {words.relevant} or not, and by Krippendorff's ordinal alpha",
        references.KRIPPENDORFF,
        f" for the {words.plural('grade')}.",
    ]
    if any(_has_several_labels(audit) for audit in audits):
        paragraph.append(
            " An item with several labels on one side counted once, with equal shares of those "
            "labels. For slopes it took their majority, and for scores their median."
        )
    if units:
        paragraph += [
            f" Confidence intervals treat the {listed(list(units))} as a sample, by a "
            "cluster-robust variance",
            references.CLUSTERING,
            " with the jackknife's correction.",
        ]
    if any(len(audit.judges) > 1 for audit in audits):
        paragraph.append(
            " Each judge was tested against the best one on the items that they shared, with "
            "Bonferroni's correction for all pairs of judges."
        )
    return paragraph


def _panel(audit: Audit) -> str:
    judges = counted(len(audit.judges), "judge")
    if len(audit.judges) <= _JUDGES_NAMED:
        judges = listed(list(map(audit.name, audit.judges)))
    elif audit.context != PARTICIPANT:
        judges += f", one for each {audit.vocabulary.context(audit.context)}"
    return f"We audited {judges}, with {audit.reference} as the reference. "


def _has_several_labels(audit: Audit) -> bool:
    return len(audit.ceiling) > 0 or bool((audit.confusion["items"] % 1 != 0).any())


def _slopes(evidence: Evidence, audits: Sequence[Audit]) -> Paragraph:
    draws = {f"{result.settings['resamples']:,}": None for result in evidence.results(JUDGES)}
    varying = evidence.vocabulary.counted(LEAST_VARYING_PAGES, "page")
    sizes = (audit.bias["feature"].nunique() for audit in audits)
    tested = dict.fromkeys(f"{size:,}" for size in sizes if size)
    over_judges: Paragraph = [", and both for the judges by Holm's method", references.HOLM]
    return [
        f"A slope is the change in the log odds of being {evidence.vocabulary.judged_relevant} "
        "for one standard deviation of a feature's normal scores. We estimated it for a judge "
        "and for the reference on the same items, one feature at a time. We left out the features "
        f"that varied on fewer than {varying}, and tested the other {listed(list(tested))}. "
        f"Each difference had a score test with {' or '.join(draws)} sign flips of "
        "whole clusters",
        references.SIGN_FLIPS,
        ", which allows for the effects that both share, and a t-test. The larger p-value "
        "counted. The score test was corrected for the "
        "features by the maximum statistic",
        references.MAXIMUM_STATISTIC,
        *(over_judges if any(len(audit.judges) > 1 for audit in audits) else ()),
        ". A judge that is only noisier or stricter has other slopes too, but all of its features' "
        "correlations with its labels are then one multiple of the reference's. That factor lies "
        "between r and 1/r, where r is the correlation of the two sets of labels. We concluded "
        "that a judge weighs a feature differently only if every such factor was rejected at the "
        "5% level, after correction for the features and the judges.",
    ]


def _systems(evidence: Evidence, audits: Sequence[Audit]) -> Paragraph:
    measures = {measure: None for audit in audits for measure in audit.systems["measure"]}
    paragraph: list[str | Reference] = [
        " by the ir_measures package. An unjudged page counted as not relevant, and a topic that "
        "a run lacked scored 0. We compared rankings by Kendall's tau-b, on the topics that both "
        "sides labelled. Its interval is for the tau that as many other topics would give on "
        "average, and takes its standard error from 1,000 bootstrap samples of the topics."
    ]
    if any((each.systems["topics"] > each.systems["reference_topics"]).any() for each in audits):
        paragraph += [
            " Where only a judge had labelled some topics, we estimated the reference's scores by "
            "prediction-powered inference",
            references.PREDICTION_POWERED,
            " over topics, with a fitted weight and a jackknife interval. That assumes that the "
            "reference's topics are a random sample.",
        ]
    opening = f"Each system's {listed(list(measures))} was computed"
    return [opening, *reworded(paragraph, evidence.vocabulary)]
