import pandas as pd
import pytest

from relctx_studies.grouping.sessions import session_numbers
from relctx_studies.grouping.vote import majority_vote


def test_each_judgement_is_one_vote():
    vote = majority_vote([7, 3, 7, 5, 5, 7], [True, False, True, True, False, False])
    assert [part.tolist() for part in vote] == [
        [3, 5, 7],
        [-1, 0, 1],
        [2, 0, 2, 1, 1, 2],
        [1, 3, 0],
    ]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["participant", "session", "topic"], [0, 0, 2, -1]),
        (["participant", "topic"], [0, 1, 2, 2]),
        (["participant"], [0, 0, 1, 1]),
        (["session", "topic"], [1, 1, 1, -1]),
        (["topic"], [-1, -1, -1, -1]),
    ],
)
def test_a_session_is_what_the_columns_allow(names, expected):
    table = {"participant": list("aAbb"), "session": ["1", "1", "1", None], "topic": list("xyxx")}
    assert session_numbers(pd.DataFrame(table)[names], "topic").tolist() == expected
