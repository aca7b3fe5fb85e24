"""How `effects` tested and estimated, as paragraphs for a paper's methods."""

from collections.abc import Iterator, Sequence

from relctx.contexts.effects import notes
from relctx.contexts.effects.inference.units import LEAST_DEGREES, LEAST_UNITS
from relctx.contexts.effects.outcome import RELEVANT
from relctx.contexts.effects.wording.of_features import FeatureVerdict, PreferenceVerdict
from relctx.contexts.effects.wording.of_groups import TrendVerdict
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.text import listed
from relctx.output.vocabulary import Vocabulary
from relctx.report import references
from relctx.report.references import Paragraph, Reference, reworded

_Parts = Iterator[str | Reference]


def effect_method(verdicts: Sequence[Verdict], vocabulary: Vocabulary) -> Iterator[Paragraph]:
    """The method behind some verdicts, of any outcomes. It describes only what was tested."""
    if not (tested := [verdict for verdict in verdicts if verdict.is_tested]):
        return
    of_features = [verdict for verdict in tested if isinstance(verdict, FeatureVerdict)]
    of_groups = [verdict for verdict in tested if not isinstance(verdict, FeatureVerdict)]
    yield list(_units(tested, vocabulary))
    if of_groups:
        yield reworded([*_group_tests(), *_particulars(of_groups)], vocabulary)
    if of_features:
        yield reworded([*_feature_tests(of_features), *_particulars(of_features)], vocabulary)


def _units(verdicts: Sequence[Verdict], vocabulary: Vocabulary) -> _Parts:
    sampled = [list(notes.units_in(verdict.row.generalises_over)) for verdict in verdicts]
    names = listed(
        list(dict.fromkeys(vocabulary.plural(unit) for each in sampled for unit in each))
    )
    where = "" if all(each == sampled[0] for each in sampled) else ", where a test had enough,"
    yield (
        f"All tests were run on individual {vocabulary.plural('judgement')}. To allow for their "
        f"dependence, we treated {names}{where} as random samples, so that a result generalises "
        "over the units that it names."
    )
    fixed = [
        vocabulary.plural(unit)
        for verdict in verdicts
        if verdict.fixed
        for unit in verdict.row.held_fixed.split(", ")
    ]
    if fixed:
        where = "" if all(verdict.fixed for verdict in verdicts) else " in some tests"
        yield (
            f" We held {listed(list(dict.fromkeys(fixed)))} fixed{where}: groups were compared "
            "within them where possible, and such a result holds only for those. A sample "
            f"needed at least {LEAST_UNITS} units, and {LEAST_DEGREES} degrees of freedom in the "
            "comparison."
        )
    yield " Standard errors and 95% confidence intervals (CI) are multiway cluster-robust"
    yield references.CLUSTERING
    yield "."
    if any(verdict.outcome != RELEVANT for verdict in verdicts):
        yield (
            " A graded or numeric outcome was tested by the order of its values, in a cumulative "
            "logistic model of at most ten levels, which gives its p-value. Its sizes and "
            "intervals are those of means; a group's interval was found on a log scale if no "
            "value was negative."
        )


def _group_tests() -> _Parts:
    yield (
        "Groups were compared by a cluster-robust F test of the scores of a logistic model, with a "
        "correction for small samples"
    )
    yield references.BIAS_REDUCTION
    yield " and Satterthwaite's degrees of freedom"
    yield references.SATTERTHWAITE
    yield ". Each kind of sampled unit gave a p-value, and we report the largest."


def _feature_tests(verdicts: Sequence[FeatureVerdict]) -> _Parts:
    flips = " or ".join(dict.fromkeys(f"{each.settings['resamples']:,}" for each in verdicts))
    is_graded = any(each.outcome != RELEVANT for each in verdicts)
    yield (
        "Features were transformed to normal scores. A feature's slope is the change in "
        f"{'the log odds of a higher outcome' if is_graded else 'log odds'} for one standard "
        "deviation (SD) of its scores, in a logistic regression on that feature alone. Slopes were "
        f"tested by score tests, whose null distribution came from {flips} random sign flips"
    )
    yield references.SIGN_FLIPS
    yield " of whole units; we report the largest p-value over the kinds of unit."
    if not all(each.only_feature for each in verdicts):
        yield " Where several features were searched, the maximum statistic"
        yield references.MAXIMUM_STATISTIC
        yield (
            " corrected each p for their number. Significant features that could not be told apart "
            "are reported as one finding, under the clearest of them."
        )
    if any(each.all_slopes["feature"].str.endswith("=missing").any() for each in verdicts):
        yield (
            " A slope rests on the judgements that have the feature's value, and we also tested "
            "whether a value was missing."
        )
    if any(each.leaders for each in verdicts):
        yield (
            " To show a slope's size, we give the outcome in the feature's lowest and highest "
            "thirds, keeping equal values on one side."
        )


def _particulars(verdicts: Sequence[Verdict]) -> _Parts:
    told = (each for each in verdicts if not (isinstance(each, TrendVerdict) and each.is_numeric))
    yield from (f" {text}" for text in dict.fromkeys(each.method for each in told) if text)
    patterns = (each for each in verdicts if isinstance(each, PreferenceVerdict))
    if any(
        each.pattern and (each.pattern != "undetermined" or not each.only_feature)
        for each in patterns
    ):
        yield f" {PreferenceVerdict.pattern_method}"


def correction_method(verdicts: Sequence[Verdict], families: str, checks: str = "") -> Paragraph:
    """`families` says over what the p-values were corrected, unless no family has two tests."""
    parts: list[str | Reference] = ["Tests were two-sided, at the 5% level."]
    has_pairs = any(each.contrasts["feature"].duplicated().any() for each in verdicts)
    corrected = [families] if families else []
    if has_pairs:
        corrected.append("over the comparisons of two groups within each test")
    if corrected:
        text = f" {', and '.join(corrected)}. The text gives these adjusted p-values."
        parts += [" We applied Holm's correction", references.HOLM, text]
        parts.append(" Confidence intervals are not corrected.")
    if checks:
        parts.append(f" {checks}")
    if any(each.bound and not each.is_found for each in verdicts):
        parts.append(
            " For a result that is not significant, we give the largest effect that any of its "
            "intervals reaches, rounded up."
        )
    parts.append(" Where groups were not assigned at random, a result is only an association.")
    return parts
