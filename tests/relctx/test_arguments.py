import pandas as pd
import pytest

import relctx
from relctx.classifiers import NaiveBayes
from support import rows


def test_numbers_stand_for_their_digits(small_study):
    relctx.extract_pages("pages")
    found = [rows(relctx.import_judgements("study.csv", relevant=x)) for x in ("0", 0, [0], "1")]
    assert found[0] == found[1] == found[2] != found[3]
    relctx.context_gains(repeats=1)
    assert relctx.write_report(runs=1).exists()

    def accuracy(drop):
        return relctx.compare_models("study.csv", "nb", scheme="cv:1x2", drop=drop)["accuracy"][0]

    assert accuracy([1]) == accuracy("page") != accuracy(())


@pytest.mark.parametrize(
    "function",
    [relctx.compare_models, relctx.extract_pages, relctx.import_judgements, relctx.select_genes],
)
def test_a_frame_is_not_taken_for_paths(function):
    with pytest.raises(relctx.InputError, match="holds a DataFrame"):
        function(pd.DataFrame({"page": [1]}))


def test_models_go_by_name():
    with pytest.raises(relctx.InputError, match="`models` holds a NaiveBayes"):
        relctx.compare_models("d.csv", [NaiveBayes()])
