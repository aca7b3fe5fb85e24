"""Training and testing some models on each split of one data set."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from relctx.classifiers.base import log_probabilities, train
from relctx.evaluation.measures import weighted_auc
from relctx.evaluation.weka_splits import Split
from relctx.learning.decisions import most_probable
from relctx.learning.frames import Frame
from relctx.learning.preparation import Preparation
from relctx.model_names import check_model, make_model


class Trial(NamedTuple):
    """One model's result on one split. If the model refused the data, `note` says why."""

    model: str
    accuracy: float = np.nan
    log_likelihood: float = np.nan
    auc: float = np.nan
    parameters: float = np.nan
    seconds: float = np.nan
    test_seconds: float = np.nan
    predicted: NDArray[np.int32] | None = None
    note: str | None = None


@dataclass(frozen=True)
class Trials:
    """A task for a worker: some splits of one data set, with the models to run on each."""

    frame: Frame
    splits: Sequence[Split]
    steps: Sequence[str]
    models: Sequence[str]

    def run(self) -> list[Trial]:
        """Run each model on each split. All preparation is learned from the training rows alone."""
        for name in self.models:
            check_model(name)  # This loads its compiled code, which must not be timed.
        trials = []
        for train_rows, test_rows in self.splits:
            preparation, training = Preparation.learn(self.frame.rows(train_rows), self.steps)
            values, labels = preparation(self.frame.values[test_rows]), self.frame.labels[test_rows]
            for name in self.models:
                start = time.thread_time()
                try:
                    model = train(make_model(name), training)
                    trained = time.thread_time()
                    logs = log_probabilities(model, values)
                except ValueError as error:  # The settings were checked, so the data is at fault.
                    trials.append(Trial(name, note=str(error)))
                    continue
                tested = time.thread_time()
                predicted = most_probable(logs).astype(np.int32)
                trial = Trial(
                    model=name,
                    accuracy=100 * float((predicted == labels).mean()),
                    log_likelihood=float(logs[np.arange(len(labels)), labels].mean()),
                    auc=weighted_auc(logs, labels),
                    parameters=model.n_parameters_,
                    seconds=trained - start,
                    test_seconds=tested - trained,
                    predicted=predicted,
                )
                trials.append(trial)
        return trials
