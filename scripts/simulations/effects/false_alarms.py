"""How often `effects`, with its default options, finds an effect that does not exist.

A study with over 7% false alarms is run again with five times as many fresh trials.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from scripts.running import verdict
from scripts.simulations.effects.null_studies import LEAST_SAMPLED_TOPICS, NULL_STUDIES
from scripts.simulations.effects.studies import Study
from scripts.simulations.effects.trials import (
    ALPHA,
    Scores,
    Trial,
    argument_parser,
    listed,
    simulator,
)

_QUESTION_OF_CLAIM = {"weights": "preference", "contrast": "rate"}
_UNITS = ("participant", "session", "topic", "quer", "host")
"""How the units' names begin, in the singular and the plural."""


def false_alarms(false_claims: tuple[str, ...], trial: Trial) -> Scores:
    """Whether `effects` made each false claim.

    `association` is also scored if the claim can be false: where no feature matters, or where the
    features are independent and it names one that does not matter.
    """
    draw = trial.draw
    if trial.study.has_features and (draw.features is not None or not draw.mattering):
        false_claims = ("association", *false_claims)
    return {claim: _is_claimed(claim, trial) for claim in false_claims}


def _is_claimed(claim: str, trial: Trial) -> float:
    answer = trial.answer(_QUESTION_OF_CLAIM.get(claim, claim))
    if answer is None:
        return np.nan
    _check_held_fixed(answer, trial)
    if claim == "weights":
        return str(answer["pattern"]) == "weights"
    if claim == "contrast":
        return bool((trial.rows("contrasts", question="rate")["p_adjusted"] <= ALPHA).any())
    if claim == "association" and trial.draw.mattering:
        # A name may say more than the feature's, as one for its missing values does.
        names = listed(answer["features"])
        return any(all(feature not in name for feature in trial.draw.mattering) for name in names)
    return bool(answer["p_value"] <= ALPHA)


def _check_held_fixed(answer: pd.Series, trial: Trial) -> None:
    """Note if the verdict holds other units fixed than those whose effects the study centres."""
    design, held_fixed = trial.draw.design, answer.get("held_fixed")
    named = {unit for unit in _UNITS if isinstance(held_fixed, str) and unit in held_fixed}
    if design["participant"].nunique() == 1:  # Neither this rater nor the sessions add variance.
        named -= {"participant", "session"}
    has_few_topics = "topic" in design and design["topic"].nunique() < LEAST_SAMPLED_TOPICS
    assumed = {"topic"} if has_few_topics and answer["context"] != "topic" else set()
    if named != assumed:
        trial.problems.append(
            f"{answer['question']} holds {held_fixed if named else 'nothing'} fixed, "
            f"but the study assumes {', '.join(assumed) or 'nothing'}."
        )


def _chosen_studies(names: list[str], has_pages: bool, is_graded: bool) -> dict[str, Study]:
    studies = {name: NULL_STUDIES[name].study for name in names}
    if not has_pages and "real_hosts" in studies:
        del studies["real_hosts"]
        print("real_hosts is left out, because it needs a warehouse of real pages.")
    if not is_graded:
        return studies
    # The study of an interaction makes the log odds of "relevant" additive, and not the grades.
    return {
        name: replace(study, outcome="grade")
        for name, study in studies.items()
        if study.outcome == "relevant" and name != "interaction"
    }


def main() -> bool:
    parser = argument_parser(__doc__, NULL_STUDIES, trials=400)
    parser.add_argument("--graded", action="store_true", help="give the binary studies 5 grades")
    parser.add_argument("--no-repeat", action="store_true", help="only list the studies over 7%%")
    arguments = parser.parse_args()
    count = arguments.trials
    studies = _chosen_studies(arguments.only, bool(arguments.db), arguments.graded)
    scores, doubtful, unscored = [], {}, []
    with simulator(arguments) as simulate:
        for name, study in studies.items():
            score = partial(false_alarms, NULL_STUDIES[name].false_claims)
            results = simulate.run(name, study, score, range(count))
            results.print(name, results.shares())
            scores.append(results.scores)
            if claims := list(results.scores.columns[results.scores.mean() > 0.07]):
                doubtful[name] = (score, claims)
            if not results.is_complete:
                unscored.append(name)

        pooled = pd.concat(scores)
        for claim, column in pooled.items():
            print(f"Pooled, {claim}: {column.mean():.2%} of {column.count():,}")
        alarms, verdicts = pooled.sum().sum(), pooled.count().sum()
        print(f"Pooled, all verdicts: {alarms / max(1, verdicts):.2%} of {verdicts:,}")
        is_met = verdict(alarms <= 0.055 * verdicts, "at most 5.5% pooled")
        if unscored:
            print(f"Too many trials had problems in: {', '.join(unscored)}")
        is_met &= verdict(not unscored, "at most 5% of each study's trials have a problem")

        for name, (score, claims) in doubtful.items():
            target = f"at most 6.5% in fresh trials of {name}, for {', '.join(claims)}"
            if arguments.no_repeat:
                print(f"Not checked: {target}")
                is_met = False
                continue
            results = simulate.run(name, studies[name], score, range(count, 6 * count))
            results.print(f"{name}, again", results.shares())
            is_met &= verdict(results.scores[claims].mean().max() <= 0.065, target)
    return is_met


if __name__ == "__main__":
    sys.exit(not main())
