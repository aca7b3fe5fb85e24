"""How often the 95% intervals of `effects` cover the truth.

The estimates are marginal, so the truth is what they tend to in an endless study. It is computed
without them: by averaging the simulator's probabilities over its random effects, and fitting
scikit-learn's logistic regression to those averages.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, roots_hermitenorm
from sklearn.linear_model import LogisticRegression

from relctx.contexts.effects.inference.partition import Partition
from relctx.contexts.effects.inference.sizes import Sizes, rate_intervals
from relctx.contexts.effects.simulation import (
    Truth,
    draw_judgements,
    draw_log_odds,
    search_design,
    widely_varying,
)
from relctx.learning.arrays import Floats
from scripts.simulations.effects.studies import (
    JUDGEMENTS,
    OUTCOMES,
    PARTICIPANTS,
    Pages,
    argument_parser,
    run_all,
)
from scripts.timing import verdict

TRUTH = Truth(rate_difference=0.6, slope_difference=1.0)
DESIGNS = {"session": 2, "participant": 2, "stage": 3, "session, adjusted for topic": 2}
"""What assigns the context, and its number of groups."""


def marginal_truth(
    scores: Floats, position: float, thresholds: tuple[float, ...]
) -> tuple[float, float]:
    """A group's slope, and its share above the lowest threshold. `position` is -0.5 to 0.5."""
    nodes, weights = roots_hermitenorm(21)
    variance = TRUTH.participant_sd**2 + TRUTH.session_sd**2 + TRUTH.page_sd**2
    noise = np.sqrt(variance + (TRUTH.taste_sd * scores) ** 2)[:, None] * nodes
    mean = (
        TRUTH.rate_difference * position
        + (TRUTH.slope + TRUTH.slope_difference * position) * scores
    )
    chances = [expit(mean[:, None] + noise - own) @ weights / weights.sum() for own in thresholds]
    intercepts = np.repeat(np.eye(len(thresholds)), len(scores), axis=0)
    design = np.column_stack([np.tile(scores, len(thresholds)), intercepts])
    above = np.concatenate(chances)
    model = LogisticRegression(C=1e9, fit_intercept=False, solver="newton-cholesky")
    model.fit(
        np.vstack([design, design]), np.repeat([1, 0], len(design)), np.append(above, 1 - above)
    )
    return float(model.coef_[0, 0]), float(chances[0].mean())


def coverage(task: tuple[Pages, str, str, int, int]) -> dict[str, float]:
    """The percentage of each kind of interval that covers the truth, in the outer two groups."""
    pages, name, outcome, seed, trials = task
    assigned_by, _, adjustment = name.partition(",")
    population = pages.scores(np.arange(len(pages.values)))
    thresholds, ends = OUTCOMES[outcome], [0, DESIGNS[name] - 1]
    rows = []
    for number in range(trials):
        rng = np.random.default_rng([seed, list(DESIGNS).index(name), number])
        design = search_design(PARTICIPANTS, JUDGEMENTS, assigned_by, rng, groups=DESIGNS[name])
        feature = population[:, rng.choice(widely_varying(population))]
        scores = rng.choice(feature, design.pages.max() + 1)[design.pages]
        log_odds = draw_log_odds(design, scores, TRUTH, rng)
        judgements = draw_judgements(design, scores[:, None], log_odds, rng, thresholds)
        true = np.array([marginal_truth(feature, own, thresholds) for own in (-0.5, 0.5)])

        relevant = judgements.outcomes[:, 0]
        low, high = rate_intervals(judgements, relevant)
        row = {"rate": np.mean((low[ends] <= true[:, 1]) & (true[:, 1] <= high[ends]))}
        if adjustment:
            judgements = replace(judgements, strata=Partition(design.sessions % 4))
        sizes = Sizes(judgements)
        slopes = sizes.slopes(scores)
        each = slopes.each()
        row["slope"] = np.mean((each.low[ends] <= true[:, 0]) & (true[:, 0] <= each.high[ends]))
        differences = {"slope difference": slopes, "rate difference": sizes.means(relevant)}
        for (kind, estimates), value in zip(differences.items(), true[1] - true[0], strict=True):
            found = estimates.differences(np.array(ends[1:]), np.array(ends[:1]))
            row[kind] = np.mean((found.low <= value) & (value <= found.high))
        rows.append(row)
    return dict(100 * pd.DataFrame(rows).mean())


def main() -> bool:
    arguments = argument_parser(__doc__, trials=1000).parse_args()
    pages = Pages.read(arguments.db)
    cases = [(name, outcome) for name in DESIGNS for outcome in OUTCOMES]
    tasks = [(pages, name, outcome, arguments.seed, arguments.trials) for name, outcome in cases]
    table = pd.DataFrame(run_all(coverage, tasks, arguments.jobs), pd.MultiIndex.from_tuples(cases))
    print(table.round(1).to_string())
    return verdict(bool(((table >= 92) & (table <= 98)).all(axis=None)), "92% to 98% in every case")


if __name__ == "__main__":
    sys.exit(not main())
