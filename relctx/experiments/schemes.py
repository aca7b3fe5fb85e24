"""`--scheme`: how a data set is split."""

import re
from typing import Any

import pandas as pd
from sklearn.model_selection import RepeatedKFold

from relctx.evaluation.weka_splits import Split, WekaHoldout, WekaKFold
from relctx.learning.frames import Frame
from relctx_files.errors import InputError

_COUNT = r"0*([1-9]\d{0,5})"
_SCHEME = re.compile(rf"cv:{_COUNT}x{_COUNT}|holdout:{_COUNT}x(0?\.\d+)|halves:{_COUNT}")


def make_splitter(scheme: str, seed: int) -> Any:
    """Make the scikit-learn splitter that a scheme such as `cv:10x10` describes."""
    found = _SCHEME.fullmatch(scheme.lower())
    if found and found[1] and int(found[2]) >= 2:
        return WekaKFold(int(found[2]), int(found[1]), seed)
    if found and found[3]:
        return WekaHoldout(int(found[3]), float(found[4]), seed)
    if found and found[5]:
        return RepeatedKFold(n_splits=2, n_repeats=int(found[5]), random_state=seed % 2**32)
    raise InputError(
        f'--scheme is "{scheme}".\nGive cv:REPEATSxFOLDS, holdout:REPEATSxSHARE or halves:REPEATS, '
        "as in cv:10x10 or holdout:50x0.9. Counts have at most six digits."
    )


def make_splits(splitter: Any, frame: Frame, source: str) -> list[Split]:
    """List the training and test rows of each split. `source` names the data in messages."""
    classes = pd.Categorical(frame.labels, range(frame.n_classes))
    try:
        return list(splitter.split(frame.labels, classes))
    except ValueError as error:
        raise InputError(f"{source}: {error}\nGive another --scheme.") from None
