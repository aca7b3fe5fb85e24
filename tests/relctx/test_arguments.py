import numpy as np
import pandas as pd
import pytest

import relctx
from relctx.arguments import as_assignments
from relctx.classifiers import NaiveBayes
from support import rows


def test_numbers_stand_for_their_digits(stored_study):
    found = [rows(relctx.import_judgements("study.csv", relevant=x)) for x in ("0", 0, [0], "1")]
    assert found[0] == found[1] == found[2] != found[3]
    relctx.context_gains(repeats=1)
    assert relctx.write_report(runs=1).exists()

    def accuracy(drop):
        return relctx.compare_models("study.csv", "nb", scheme="cv:1x2", drop=drop)["accuracy"][0]

    assert accuracy([1]) == accuracy("page") != accuracy(())


@pytest.mark.parametrize(
    "function",
    [relctx.compare_models, relctx.extract_pages, relctx.select_genes],
)
def test_a_frame_is_not_taken_for_paths(function):
    with pytest.raises(relctx.InputError, match="holds a DataFrame"):
        function(pd.DataFrame({"page": [1]}))


def test_an_assignment_is_split_at_its_first_sign_and_names_each_thing_once():
    assert as_assignments("x", [" a =b=c", "a=b=c", "d=e"], "N=V") == {"a": "b=c", "d": "e"}
    assert as_assignments("x", "a=", "N=V", allows_blanks=True) == {"a": ""}
    assert list(as_assignments("x", {"a": np.array([2, 1])}, "N=V")["a"]) == [2, 1]
    for given, fact in [("a", "Write N=V"), ("a=", "Write N=V"), (["a=1", "A=2"], "twice for a")]:
        with pytest.raises(relctx.InputError, match=fact):
            as_assignments("x", given, "N=V", str.lower)


def test_models_go_by_name():
    with pytest.raises(relctx.InputError, match="`models` holds a NaiveBayes"):
        relctx.compare_models("d.csv", [NaiveBayes()])


def test_numpy_numbers_and_generators_are_like_plain_values(small_study):
    relctx.extract_pages((name for name in ["pages"]), jobs=np.int64(1))
    relctx.import_judgements("study.csv", relevant=np.array([1]))
    for analyse, counts in (
        (relctx.context_gains, {"seed": 2, "repeats": 1, "folds": 3}),
        (relctx.context_impact, {"seed": 2, "permutations": 1}),
    ):
        numbers = {name: np.int32(value) for name, value in counts.items()}
        assert rows(analyse(iter(["phase"]), **numbers)) == rows(analyse("phase", **counts))
    settings = list(relctx.query("select settings from runs order by run_id")["settings"])
    assert settings[::2] == settings[1::2]
    assert len(relctx.context_groups(iter(["phase"]))) == 4
    assert len(relctx.score_pages(np.array(["phase"]), "early", repeats=np.int8(1))) == 60
    assert len(relctx.compare_models("study.csv", "nb", scheme="halves:1", seed=np.int8(2))) == 1
