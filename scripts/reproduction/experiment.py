"""Running an experiment, and printing its figures beside the published ones."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from scipy.stats import wilcoxon

from relctx.evaluation import friedman
from relctx.experiments.compare.comparison import run_trials
from relctx.experiments.compare.outcomes import Outcome, summarise
from relctx.experiments.datasets.tables import load_frames
from relctx.experiments.schemes import make_splitter
from relctx.learning.frames import Frame
from relctx.parallel import Workers

BITS_PER_NAT = 1.4426950408889634

Tolerance = Callable[[str, str], float | None]
"""Gives the difference allowed for a column's name and a data set, or None if there is no limit."""


@dataclass(frozen=True)
class Experiment:
    """The results of several models on several data sets."""

    outcomes: list[Outcome]
    models: dict[str, str]

    def means(self, measure: str) -> pd.DataFrame:
        """Return mean scores, with a row for each data set and a column for each model."""
        means = {
            each.dataset: each.trials.groupby("model")[measure].mean() for each in self.outcomes
        }
        return pd.DataFrame(means).T[list(self.models.values())].set_axis(list(self.models), axis=1)

    def verdicts(self, names: list[str], measure: str) -> pd.DataFrame:
        """Return whether each of `names` wins, ties or loses against the first of them."""
        columns = {}
        for outcome in self.outcomes:
            trials = pd.concat(
                outcome.trials[outcome.trials["model"] == self.models[n]] for n in names
            )
            chosen = replace(outcome, trials=trials)
            columns[outcome.dataset] = list(summarise(chosen, measure)["verdict"])
        return pd.DataFrame(columns, names).T


class Reproduction:
    """Loads the data sets and the published tables, and records how well the figures agree."""

    def __init__(self, data: Path, printed: Path, only: list[str] | None) -> None:
        self._data, self._printed, self._only = data, printed, only
        self.agreement: dict[tuple[str, str], dict[str, object]] = {}

    def printed(self, name: str) -> pd.DataFrame:
        table = pd.read_csv(self._printed / f"{name}.csv", index_col="dataset")
        return table[table.index.isin(self._only or table.index)]

    def frames(
        self, names: Iterable[str], dropped: Mapping[str, list[str]], *, two_class: bool = False
    ) -> dict[str, Frame]:
        """Load data sets, without the `dropped` columns (from 1) that the authors left out."""
        frames: dict[str, Frame] = {}
        for name in names:
            path = self._data / f"{name}.arff"
            frames |= load_frames([path], None, dropped.get(name, []), two_class=two_class)
        return frames

    def show(
        self,
        title: str,
        ours: pd.DataFrame,
        printed: pd.DataFrame,
        digits: int,
        tolerance: Tolerance,
    ) -> None:
        """Print our figures beside the published ones, and record their agreement.

        Both tables have a row for each data set, and a column for each model.
        """
        cells = {}
        for name in printed:
            pairs = pd.DataFrame({"ours": ours[name], "theirs": printed[name]})
            gaps = (pairs["ours"] - pairs["theirs"]).abs().dropna()
            misses = {}
            for dataset, gap in gaps.items():
                allowed = tolerance(name, dataset)
                if allowed is not None and gap > allowed:
                    misses[dataset] = gap
            pairs.loc["Mean"] = pairs.dropna().mean()
            cells[name] = {
                key: f"{computed:.{digits}f} ({theirs:.{digits}f}){'!' if key in misses else ' '}"
                for key, computed, theirs in pairs.itertuples()
            }
            self.agreement[title, name] = {
                "sets": len(gaps),
                "to the digit": int((gaps <= 0.505 * 10**-digits).sum()),
                "median": round(gaps.median(), digits + 1),
                "worst": f"{gaps.max():.{digits}f} {gaps.idxmax()}" if len(gaps) else "",
                "tolerance": tolerance(name, "") or "",
                "misses": ", ".join(f"{key} {gap:.{digits}f}" for key, gap in misses.items()),
            }
        print(f"\n{title}\n{pd.DataFrame(cells).to_string()}")


def run(
    frames: dict[str, Frame], models: dict[str, str], scheme: str, steps: Sequence[str] = ()
) -> Experiment:
    """Run an experiment. `models` maps each published name to the command line's name."""
    splitter = make_splitter(scheme, 1)
    return Experiment(run_trials(frames, list(models.values()), steps, splitter, Workers()), models)


def by_name(tolerances: Mapping[str, float]) -> Tolerance:
    return lambda name, _: tolerances.get(name)


def ranks(title: str, scores: pd.DataFrame, printed: Sequence[float]) -> None:
    """Print the models' mean ranks beside the published ones. Higher scores are better."""
    if len(scores) > 1:
        found = friedman(scores)
        cells = zip(scores, found.mean_ranks, printed, strict=True)
        listed = ", ".join(f"{name} {ours:.1f} ({theirs})" for name, ours, theirs in cells)
        test = f"p {found.p_value:.2g}, critical difference {found.critical_difference:.2f}"
        print(f"{title}: {listed}; Friedman's {test}")


def tallies(ours: pd.DataFrame, signs: pd.DataFrame | None = None) -> None:
    """Print each model's wins, ties and losses. `signs` has the published marks."""
    for name in ours.columns[1:]:
        line = "/".join(str((ours[name] == verdict).sum()) for verdict in ("win", "tie", "loss"))
        if signs is not None:
            marks = signs[name].astype(object).fillna("")
            line += " (" + "/".join(str((marks == mark).sum()) for mark in ("+", "", "-")) + ")"
        print(f"  {name} against {ours.columns[0]}, wins/ties/losses: {line}")


def advantage(title: str, gains: pd.Series) -> None:
    """Print how often one model beats another, given its gain on each data set."""
    wins, test = f"{(gains > 0).sum()} of {len(gains)}", f"p {wilcoxon(gains).pvalue:.2g}"
    print(f"  {title}: on {wins} data sets, by {gains.mean():.3f} on average (Wilcoxon's {test})")
