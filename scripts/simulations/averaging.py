"""How often a feature of judgements is significant, where relevant pages are judged more often.

Run `python -m scripts.simulations.averaging`. The studies are synthetic.
"""

import numpy as np
import pandas as pd

from relctx.contexts.data.corpus import Corpus
from relctx.contexts.data.loading import ContextGroups
from relctx.contexts.data.votes import Votes
from relctx.contexts.gains.tasks import documents_of, make_tasks, run_task
from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.gain_tests import ALPHA
from relctx_studies.grouping.groups import Splitter
from relctx_warehouse.judgements import Study
from scripts.running import run

_PAGES = 300


def draw_study(shift: float, rng: np.random.Generator) -> Study:
    """A relevant page has 8 judgements on average, and another has 2. Dwell time is standard
    normal, plus `shift` in a relevant judgement."""
    is_relevant = rng.random(_PAGES) < 0.5
    pages = np.repeat(np.arange(_PAGES), 1 + rng.poisson(np.where(is_relevant, 7, 1)))
    dwell = rng.normal(shift * is_relevant[pages])
    rows = pd.DataFrame({"page": pages.astype(str), "relevant": is_relevant[pages]})
    rows = rows.assign(line=rows.index, page_id=pd.NA, url=None, participant=None, session=None)
    contexts = pd.DataFrame({"dwell": [f"{value:.4f}" for value in dwell]})
    return Study("synthetic", "", rows, contexts, [], False, ["dwell"])


def trial(shift: float, seed: int, settings: Settings) -> tuple[bool, bool]:
    """Whether the gain's interval lies above zero, and whether it also beats its control."""
    study = draw_study(shift, np.random.default_rng(seed))
    splitter = Splitter(study)
    votes = Votes.of(splitter, Corpus.of(study, pd.DataFrame(), settings.fold_by))
    context = ContextGroups(splitter, votes, (), list(splitter.split(())))
    [task] = make_tasks(
        context, documents_of(context, settings), seed, settings, shuffle_labels=False
    )
    gains = run_task(task)[0]["gains"]
    return gains["ci_low"][0] > 0, gains["significant"][0]


def main(trials: int = 200) -> None:
    print(f"Significant at {ALPHA:.0%} in {trials} trials")
    for shift in (0.0, 0.5, 1.0):
        found = np.mean([trial(shift, seed, Settings()) for seed in range(trials)], axis=0)
        print(f"shift {shift}: against zero {found[0]:.1%}, against the control {found[1]:.1%}")


if __name__ == "__main__":
    run(main)
