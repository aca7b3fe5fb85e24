"""Estimators that release 33d30d3 pickled load, and give what they gave then."""

import gzip
import json
import pickle
import subprocess
import sys

import joblib
import pytest

from released.estimators import HERE, output, public_estimators

EXPECTED = json.loads((HERE / "estimators.json").read_text())

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(scope="module", params=["pickle", "joblib"])
def stored(request):
    if request.param == "joblib":
        return joblib.load(HERE / "estimators.joblib")
    return pickle.loads(gzip.decompress((HERE / "estimators.pickle.gz").read_bytes()))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_estimator_gives_the_same_output(stored, name):
    assert type(stored[name]) is public_estimators()[name]
    expected = [
        pytest.approx(value, rel=1e-12) if isinstance(value, float) else value
        for value in EXPECTED[name]
    ]
    assert output(name, stored[name]) == expected


@pytest.mark.parametrize(
    ("file", "loading"),
    [
        ("estimators.pickle.gz", "import gzip, pickle; stored = pickle.load(gzip.open(file))"),
        ("estimators.joblib", "import joblib; stored = joblib.load(file)"),
    ],
    ids=["pickle", "joblib"],
)
def test_a_process_that_has_not_imported_relctx_loads_them(file, loading):
    program = f"import sys; file = sys.argv[1]; {loading}; print(*stored)"
    done = subprocess.run(
        [sys.executable, "-c", program, HERE / file], capture_output=True, text=True
    )
    assert done.stdout.split() == list(EXPECTED), done.stderr
