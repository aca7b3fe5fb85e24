"""The power that `plan` states, beside that of `effects`.

The synthetic studies are drawn here, without the code of `plan`, and go through `import` and
`effects`. The first few of them also serve as pilots.
"""

import argparse
import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import relctx

PAGES, SESSIONS, FEATURES, PILOTS = 225, 4, 8, 10


@dataclass(frozen=True)
class Study:
    question: str
    difference: float
    participants: int = 24
    judgements: int = 40
    groups: int = 2
    topics: int = 4
    design: str = "between"
    has_control: bool = False
    outcome: str = "relevant"

    def draw(self, rng: np.random.Generator) -> pd.DataFrame:
        shape = (self.participants, SESSIONS, self.judgements // SESSIONS)
        person, session, _ = np.indices(shape).reshape(3, -1)
        block = self.groups * (2 if self.question == "interaction" else 1)
        topic = (person // block * SESSIONS + session) % self.topics
        group = (person + session * (self.design == "within")) % self.groups
        task = (person // self.groups + session) % 2
        popularity = np.arange(1, PAGES + 1) ** -0.6
        clicks = [
            rng.choice(PAGES, shape[2], replace=False, p=popularity / popularity.sum())
            for _ in range(shape[0] * shape[1])
        ]
        page = topic * PAGES + np.concatenate(clicks)
        features = rng.normal(size=(self.topics * PAGES, FEATURES))[page]

        def varying(unit: NDArray[np.intp], sd: float) -> NDArray[np.float64]:
            return np.take(rng.normal(0, sd, unit.max() + 1), unit)

        effect = self.difference + (varying(topic, 0.25) if self.topics >= 6 else 0)
        if self.has_control:
            effect *= (group == self.groups - 1) - 1 / self.groups
        else:
            effect *= group / (self.groups - 1) - 0.5
        effect *= {"preference": features[:, 0], "interaction": task - 0.5}.get(self.question, 1)
        latent = effect + (0.3 + varying(person, 0.25)) * features[:, 0]
        latent += varying(person, 0.6) + varying(person * SESSIONS + session, 0.3)
        latent += varying(topic, 0.5) + varying(page, 0.8) + rng.logistic(size=len(page))

        table = pd.DataFrame({"participant": person, "topic": topic, "page": page})
        table = table.assign(group=group + 1, task=task, relevant=latent > 0)
        if self.outcome != "relevant":
            table["seconds"] = np.exp(3 + latent / 2)
        if self.question == "preference":
            table = table.join(pd.DataFrame(features).add_prefix("x"))
        return table

    @property
    def options(self) -> dict[str, Any]:
        """What `effects` and a plan from a pilot are both given."""
        if self.question == "interaction":
            return {"interaction": "group,task"}
        outcome = "relevant" if self.outcome == "relevant" else "seconds"
        return {"by": "group", "outcome": outcome, "reference": self.reference}

    @property
    def reference(self) -> dict[str, int]:
        return {"group": 1} if self.has_control else {}

    def is_found(self, db: Path) -> bool:
        table = "contrasts" if self.has_control else "summary"
        rows = relctx.context_effects(db=db, jobs=1, show=table, **self.options)
        rows = rows[rows["question"] == self.question]
        if self.has_control:
            rows = rows[rows["group"] == str(self.groups)]
        return bool(rows["p_adjusted"].item() <= 0.05)

    def planned(self, difference: float, trials: int, **options: Any) -> float:
        options |= {"question": self.question, "difference": difference, "trials": trials}
        return float(relctx.plan_study(self.participants, jobs=1, **options)["power"].item())

    def described(self, difference: float, trials: int) -> float:
        if self.question == "preference":  # A description has the catalogue's number of features.
            return np.nan
        names = ("judgements", "groups", "topics", "design", "outcome", "reference")
        options = {name: getattr(self, name) for name in names}
        if self.outcome == "time":
            options["time_sd"] = float(np.log(self.draw(np.random.default_rng(0))["seconds"]).std())
        return self.planned(difference, trials, **options)


STUDIES = {
    "rate, 12 topics": Study("rate", 0.9, topics=12),
    "rate, three raters against three": Study("rate", 2, participants=6, judgements=80),
    "trend, three groups": Study("trend", 1, groups=3),
    "interaction": Study("interaction", 0.8),
    "a time, against a control": Study(
        "rate", 0.6, groups=4, design="within", has_control=True, outcome="time"
    ),
    "preference, 8 features": Study("preference", 0.6),
}


def compare(study: Study, trials: int, plan_trials: int, folder: Path) -> dict[str, float]:
    """The share of trials that find the effect, by each method, and plan's share without one."""
    found, piloted = [], []
    for trial in range(trials):
        db, table = folder / f"{trial}.duckdb", study.draw(np.random.default_rng(trial))
        relctx.import_judgements(table, db=db, study="s", features=list(table.filter(like="x")))
        found.append(study.is_found(db))
        if trial < PILOTS:
            options = {"db": db, "seed": trial, **study.options}
            sizes = (study.difference, 0)
            piloted.append(
                [study.planned(each, plan_trials // PILOTS, **options) for each in sizes]
            )
        db.unlink()
    from_pilots, without_effect = np.mean(piloted, axis=0)
    return {
        "effects": np.mean(found),
        "described": study.described(study.difference, plan_trials),
        "pilots": from_pilots,
        "described, no effect": study.described(0, plan_trials),
        "pilots, no effect": without_effect,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=80, help="Studies for `effects`.")
    parser.add_argument("--plan-trials", type=int, default=400, help="Trials of each plan.")
    arguments = parser.parse_args()
    logging.getLogger("relctx").setLevel(logging.ERROR)
    for name, each in STUDIES.items():
        with tempfile.TemporaryDirectory() as scratch:
            shares = compare(each, arguments.trials, arguments.plan_trials, Path(scratch))
        print(
            f"{name}:", "; ".join(f"{key} {share:.1%}" for key, share in shares.items()), flush=True
        )
