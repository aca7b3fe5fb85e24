"""How `effects` tested and estimated, as paragraphs for a paper's methods."""

from collections.abc import Iterator, Sequence

from relctx.contexts.effects.inference.units import LEAST_DEGREES, LEAST_UNITS
from relctx.contexts.effects.outcome import RELEVANT
from relctx.contexts.effects.wording.of_features import FeatureVerdict
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.text import listed
from relctx.report.parts import references
from relctx.report.parts.references import Paragraph, Reference

_Parts = Iterator[str | Reference]


def effect_method(verdicts: Sequence[Verdict]) -> Iterator[Paragraph]:
    """The method behind some verdicts, of any outcomes. It describes only what was tested."""
    if not (tested := [verdict for verdict in verdicts if verdict.is_tested]):
        return
    of_features = [verdict for verdict in tested if isinstance(verdict, FeatureVerdict)]
    of_groups = [verdict for verdict in tested if not isinstance(verdict, FeatureVerdict)]
    yield list(_questions_and_units(tested))
    if of_groups:
        yield [*_group_tests(), *_particulars(of_groups)]
    if of_features:
        yield [*_feature_tests(of_features), *_particulars(of_features)]
    yield [*_corrections(tested), *_estimates(has_slopes=bool(of_features))]


def _questions_and_units(verdicts: Sequence[Verdict]) -> _Parts:
    questions = list(dict.fromkeys(verdict.definition for verdict in verdicts))
    yield (
        f"Effects were tested on single judgements. We asked {listed(questions)}. The study's "
        "units were found from its design: participants, sessions, topics, queries, pages and "
        "hosts, as far as they were known and were not the tested context. A kind of unit was "
        f"treated as a random sample if it had at least {LEAST_UNITS} values, and at least "
        f"{LEAST_DEGREES} degrees of freedom in the comparison. Any other kind was held fixed: the "
        "groups were compared within its values where that was possible, and the result holds for "
        "those values only. Each result names its units."
    )
    if any(verdict.outcome != RELEVANT for verdict in verdicts):
        yield (
            " A graded or numeric outcome was tested by the order of its values, in a cumulative "
            "logistic model; a scale of more than ten values was cut at its deciles. Its "
            "differences and trends are reported as means."
        )


def _group_tests() -> _Parts:
    yield (
        "The groups' outcomes were compared by an F test of the scores of a logistic model. It "
        "used the multiway cluster-robust variance over the sampled units"
    )
    yield references.CLUSTERING
    yield ", with a correction for small samples"
    yield references.BIAS_REDUCTION
    yield " and Satterthwaite's degrees of freedom"
    yield references.SATTERTHWAITE
    yield ". Each kind of unit gave a p-value, and the largest counted."


def _feature_tests(verdicts: Sequence[Verdict]) -> _Parts:
    flips = " or ".join(dict.fromkeys(f"{each.settings['resamples']:,}" for each in verdicts))
    yield (
        "Features were turned into normal scores. A slope rested on the judgements that had the "
        "feature's value, and the lack of a value was a feature of its own. Each question on "
        "features was a score test in a logistic model, whose null distribution came from "
        f"{flips} random sign flips"
    )
    yield references.SIGN_FLIPS
    yield (
        " of whole units. Each kind of sampled unit gave a p-value, and the largest counted. The "
        "maximum statistic over the features corrected for their number"
    )
    yield references.MAXIMUM_STATISTIC
    yield (
        ". Significant features that could not be told apart were reported as one finding, under "
        "the clearest of them."
    )


def _particulars(verdicts: Sequence[Verdict]) -> _Parts:
    yield from (f" {text}" for text in dict.fromkeys(each.method for each in verdicts) if text)


def _corrections(verdicts: Sequence[Verdict]) -> _Parts:
    families = [(each.row.study, each.row.outcome, each.row.question) for each in verdicts]
    corrected = []
    if len(set(families)) < len(families):
        corrected.append("each question for the contexts reported, within each study and outcome")
    if any(each.contrasts["feature"].duplicated().any() for each in verdicts):
        corrected.append("each context's comparisons of two groups for their number")
    yield "The level of significance was 5%."
    if corrected:
        yield " Holm's method"
        yield references.HOLM
        yield f" corrected {', and '.join(corrected)}."


def _estimates(*, has_slopes: bool) -> _Parts:
    if has_slopes:
        yield " Slopes are marginal: each comes from a logistic regression on one feature."
    yield " Standard errors and 95% intervals use the multiway cluster-robust variance"
    yield references.CLUSTERING
    yield (
        ", and are not corrected for multiple comparisons. For a result that is not significant, "
        "we give the largest effect that any of its intervals reaches."
    )
