"""The methods' paragraphs on cross-validation and its models."""

from collections.abc import Iterator
from typing import Any

from relctx.contexts.data.folding import AUTO, CONTENT, HOST
from relctx.contexts.data.items import UNITS
from relctx.contexts.gains.analysis import GAINS
from relctx.contexts.protocol.modelling import POOLED_MODEL, takes_bins
from relctx.output.paper_columns import AVERAGING_CAVEAT
from relctx.output.units import plurals
from relctx.report import references
from relctx.report.evidence.gathering import Evidence
from relctx.report.references import Paragraph, Reference, reworded


def gain_method(evidence: Evidence) -> Iterator[Paragraph]:
    """The cross-validation, which `impact` uses too. Its numbers are those of the gains' runs, if
    there are any."""
    of_gains = [result.settings for result in evidence.results(GAINS)]
    settings = of_gains or [
        result.settings for result in evidence.main if "folds" in result.settings
    ]
    if not settings:
        return
    repeats = _values(settings, "repeats")
    repeated = f", in {repeats} repeats" if of_gains and repeats != "1" else ""
    paragraph: list[str | Reference] = [
        "To measure how well the judgements can be predicted, each page took the majority of "
        "its judgements in each group, and ties were discarded. The pages were split by "
        f"stratified {_values(settings, 'folds')}-fold cross-validation{repeated}, with "
        "identical pages kept in one fold. The held-out gain is the balanced accuracy on the "
        "test folds, in percent, minus 50.",
        *_design(evidence, settings),
    ]
    if columns := sorted({each["fold_by"] for each in settings} - {AUTO, CONTENT, HOST}):
        paragraph.append(
            f" Where folds followed {' or '.join(columns)} and a group had no more values of it "
            "than folds, each value was one fold, in a single repeat."
        )
    if of_gains:
        paragraph += _tests(evidence)
    yield reworded(paragraph, evidence.vocabulary)
    if any(each["model"] == POOLED_MODEL for each in settings):
        yield [
            "The pooled model is a logistic regression on the normal scores of all of a category's "
            "features. A group's slopes were shared slopes plus its own deviation, with ridge "
            "penalties chosen by the marginal likelihood of each training fold. The two classes "
            "had equal weight in each group, and a test page was in no group's training data. "
            "Because this model's repeats are alike, the variance of its mean gain was taken to be "
            "at least 1.64 times that of independent folds."
        ]
    if selecting := [each for each in settings if each["model"] != POOLED_MODEL]:
        yield reworded(list(_selection(selecting)), evidence.vocabulary)


def _design(evidence: Evidence, settings: list[dict[str, Any]]) -> Iterator[str]:
    """Sentences on the units that shared a fold, and on the strata."""
    if all(each.get("thesis") and each["fold_by"] != AUTO for each in settings):
        yield " As in the thesis, a page's votes were pooled over its topics."
        return
    if any(splitter.topic_column for splitter in evidence.analysed.values()):
        yield " A page counted once for each topic for which it was judged."
    yield (
        " Unless all votes were unanimous, pages were compared only with others that had about as "
        "many votes, in training and in testing."
    )
    if folded := _units(evidence, "generalises_over"):
        yield f" Where a group had enough {folded}, the pages of each shared a fold."
    if fixed := _units(evidence, "held_fixed"):
        yield f" Where {fixed} were held fixed, pages were compared only within each."


def _units(evidence: Evidence, column: str) -> str:
    """The units other than the page that any result names in a column."""
    views = {"context_gains", "context_impact"} & evidence.rows.keys()
    cells = (cell for view in views for cell in evidence.rows[view][column].dropna())
    named = {unit for cell in cells for unit in cell.split(", ")}
    units = [unit for unit in UNITS if unit in named]
    return plurals(", ".join(units)) if units else ""


def _tests(evidence: Evidence) -> Iterator[str | Reference]:
    yield " The gain was tested with the corrected resampled t-test"
    yield references.CORRECTED_T
    yield ", two-sided at 5%, with Holm's correction"
    yield references.HOLM
    yield " over the group's categories. A gain was reported as found if its false discovery rate"
    yield references.FALSE_DISCOVERIES
    yield (
        " over all of a study's groups and categories was also at most 5%. Intervals are not "
        "corrected. A group's detectable gain is the one that its own test would find with 80% "
        "power."
    )
    if evidence.rows["context_gains"]["averaging_gain"].notna().any():
        yield f" {AVERAGING_CAVEAT}"


def _selection(settings: list[dict[str, Any]]) -> Iterator[str | Reference]:
    models = list(dict.fromkeys(each["model"] for each in settings))
    yield "Models with selection follow chapter 8 of Masegosa's thesis"
    yield references.THESIS
    yield (
        ", with features chosen inside each training fold. That fold was balanced by dropping "
        "pages at random, and its numeric features were "
        f"{_preparation(models, _values(settings, 'bins'))}. For each feature category, a forward "
        "best-first search"
    )
    yield references.WRAPPERS
    for position, name in enumerate(models):
        yield " or " if position else " then chose the features on which "
        if name == "aode":
            yield "AODE"
            yield references.AODE
        else:
            yield f"the model {name}"
    yield (
        f" was most accurate in an inner {_values(settings, 'inner_folds')}-fold cross-validation."
    )


def _values(settings: list[dict[str, Any]], name: str) -> str:
    """The values that a setting has in some runs, as in "5 or 10"."""
    return " or ".join(dict.fromkeys(str(each[name]) for each in settings))


def _preparation(models: list[str], bins: str) -> str:
    """What was done to numeric features. Only a model that needs nominal ones gets bins."""
    binned = f"cut into up to {bins} equal-frequency bins"
    unbinned = [name for name in models if not takes_bins(name)]
    if not unbinned:
        return binned
    if unbinned == models:
        return "used as they are"
    return f"used as they are for {' and '.join(unbinned)}, and otherwise {binned}"
