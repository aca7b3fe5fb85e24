"""A report's account of its method, and of each run that it draws on."""

import json
from dataclasses import dataclass
from typing import Any

from relctx.report.evidence import Evidence

_AODE = "AODE (Webb, Boughton and Wang, 2005)"


@dataclass(frozen=True)
class RunAccount:
    title: str
    facts: dict[str, str]


def method_paragraphs(evidence: Evidence) -> list[str]:
    settings = list(evidence.runs["settings"])
    of_gains = [each for each in settings if "permutations" not in each] or settings

    def value(name: str) -> str:
        return " or ".join(dict.fromkeys(str(each[name]) for each in of_gains))

    sharing = {"content": "identical pages", "host": "the pages of one host"}
    sharers = " or, in some runs, ".join(
        dict.fromkeys(sharing[each["fold_by"]] for each in settings)
    )
    names = (
        _AODE if each["model"] == "aode" else f"the model {each['model']}" for each in of_gains
    )
    model = " or ".join(dict.fromkeys(names))
    paragraphs = [
        "The analysis follows chapter 8 of Masegosa's thesis (University of Granada, 2009), with "
        "features chosen inside each training fold. In each group, a page took the majority of its "
        "judgements, and ties were discarded. The documents were split by stratified "
        f"{value('folds')}-fold cross-validation, in {value('repeats')} repeats, with {sharers} "
        "kept in one fold. Each training fold was balanced by dropping documents at random, and "
        f"its numeric features were cut into up to {value('bins')} equal-frequency bins. For each "
        "feature category, a forward best-first search then chose the features on which "
        f"{model} was most accurate in an inner "
        f"{value('inner_folds')}-fold cross-validation.",
        "The held-out gain is the balanced accuracy on the test folds, in percent, minus 50. It "
        "was tested with Nadeau and Bengio's (2003) corrected t, two-sided at 5%, with Holm's "
        "correction over the group's categories; intervals are not corrected. A group's "
        "detectable gain is the one that this test would find with 80% power, in the median "
        "category. The thesis gain uses the features chosen in at least 50%, 80% or 90% of all "
        "splits, and keeps the best of the three. It is optimistic, and is given only for "
        "comparison with the literature.",
    ]
    if len(evidence.impact):
        paragraphs.append(
            "Whether a context matters was tested by permutation. The statistic is the groups' "
            "held-out combined gain from one 10-fold cross-validation, weighted by documents. The "
            "context's values were shuffled among the units to which the study assigned them, and "
            "selection and testing were repeated for each shuffle. The p-values have Holm's "
            "correction over the contexts of their run."
        )
    return paragraphs


def run_accounts(evidence: Evidence) -> list[RunAccount]:
    return [_account(run, evidence) for run in evidence.runs.itertuples()]


def _account(run: Any, evidence: Evidence) -> RunAccount:
    used = [
        rows[rows["run_id"] == run.run_id]
        for rows in (evidence.gains, evidence.noise, evidence.impact)
    ]
    pairs = (pair for rows in used for pair in zip(rows["study"], rows["context"], strict=True))
    contexts: dict[str, list[str]] = {}
    for study, context in dict.fromkeys(pairs):
        contexts.setdefault(study, []).append(context)
    names = (
        "model",
        "folds",
        "repeats",
        "inner_repeats",
        "fold_by",
        "shuffle_labels",
        "permutations",
    )
    facts = {
        "Used for": ". ".join(f"{study}: {'; '.join(own)}" for study, own in contexts.items()),
        "Seed": str(run.seed),
        "Settings": ", ".join(
            f"{name} {run.settings[name]}" for name in names if run.settings.get(name)
        ),
        "Versions": ", ".join(
            f"{name} {number}" for name, number in json.loads(run.versions).items()
        ),
        "Input hash (SHA-256)": run.input_hash,
    }
    return RunAccount(
        f"Run {run.run_id}: relctx {run.command}, {run.finished_at:%Y-%m-%d %H:%M} UTC", facts
    )
