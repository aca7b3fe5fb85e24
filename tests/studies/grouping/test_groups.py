import shutil

import pandas as pd
import pytest

import relctx
from support import rows, write

TABLE = """page,grade,user,task,screen
a,1,u1,t10,big
a.html,1,u2,t10,small
a,0,u3,t10,big
b,1,u1,t10,big
b,0,u2,t10,big
http://x.org/gone,0,u1,t2,big
https://x.org/gone/,0,u2,t2,big
a,0,u1,t2,small
b,,u3,t2,big
b,1,u3,,big
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {"web/a.html": "", "web/b.html": "", "s.csv": TABLE}
    folder = write(tmp_path_factory.mktemp("groups"), files)
    relctx.extract_pages(folder / "web", db=folder / "relctx.duckdb")
    relctx.import_judgements(folder / "s.csv", db=folder / "relctx.duckdb")
    return folder


@pytest.fixture(autouse=True)
def study(project, here):
    shutil.copytree(project, here, dirs_exist_ok=True)


def test_votes_ties_and_missing_pages():
    groups = relctx.context_groups("Task")
    assert list(groups.columns) == [
        *("study", "context", "group", "judgements", "relevant_judgements", "relevant_documents"),
        *("nonrelevant_documents", "discarded_documents", "missing_pages"),
        *("participants", "rate", "agreement", "sessions", "topics", "queries", "pages", "hosts"),
    ]
    assert rows(groups.iloc[:, :9]) == [
        ("s", "all", "all", 9, 4, 1, 1, 1, 1),
        ("s", "task", "t2", 3, 0, 0, 2, 0, 1),
        ("s", "task", "t10", 5, 3, 1, 0, 1, 0),
        ("s", "task", "(no value)", 1, 1, 1, 0, 0, 0),
    ]


def test_crossed_contexts_and_participants_account_for_every_judgement():
    groups = relctx.context_groups(["task,screen", "participant", "screen,task"])
    assert rows(groups[["group", "judgements"]][1:]) == [
        *[("t2, big", 2), ("t2, small", 1), ("t10, big", 4), ("t10, small", 1), ("(no value)", 1)],
        *[("u1", 4), ("u2", 3), ("u3", 2)],
    ]


def test_each_study_that_has_the_context_is_split_on_its_own(here):
    relctx.import_judgements(write(here, {"t.csv": "page,grade,task\na,1,t2"}) / "t.csv")
    assert set(relctx.context_groups("task")["study"]) == {"s", "t"}
    assert set(relctx.context_groups("screen")["study"]) == {"s"}
    assert set(relctx.context_groups("task", study="t")["study"]) == {"t"}


def test_all_takes_small_contexts_and_pairs_that_can_be_modelled(here):
    lines = [
        f"p{n},{n % 2},{n // 40},{n // 40},{n // 20 % 2},{n // 2 % 10},{n},same" for n in range(80)
    ]
    write(here, {"t.csv": "\n".join(["page,grade,a,copy,b,ten,unique,constant", *lines])})
    relctx.import_judgements("t.csv")
    contexts = relctx.context_groups(all_contexts=True, study="t")["context"].unique()
    assert list(contexts) == ["all", "a", "copy", "b", "ten", "a,b", "copy,b"]


def cut_sizes(values, by):
    lines = "".join(f"p{n};1;{value}\n" for n, value in enumerate(values))
    write(".", {"cut.csv": f"page;grade;Experience Years\n{lines}"})
    relctx.import_judgements("cut.csv")
    return rows(relctx.context_groups(by)[["group", "judgements"]])[1:]


@pytest.mark.parametrize(
    ("values", "parts", "groups"),
    [
        ([10, 9, 2, 1, 30, 3], 2, [("1 to 3", 3), ("9 to 30", 3)]),
        ([0] * 95 + [1, 2, 3, 4, 5], 3, [("0", 95), ("1 to 2", 2), ("3 to 5", 3)]),
        ([1, 2, 3, 3, 3, 3], 3, [("1", 1), ("2", 1), ("3", 4)]),
        ([5, "5.0", 5], 2, [("5", 3)]),
        ([-10, -2, "0,5", "", "NA", 7], 2, [("-10 to -2", 2), ("0.5 to 7", 2), ("(no value)", 2)]),
        (["1.00001", "1.00002"], 2, [("1.00001", 1), ("1.00002", 1)]),
    ],
)
def test_a_numeric_context_is_cut_into_equal_groups(values, parts, groups):
    assert cut_sizes(values, f"experience_years:{parts}") == groups


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("experience_years:2", 'line 3: .*"10\\+" is not a number'),
        ("experience_years:1", "2 or more groups"),
        ("years:2", 'no context "years"'),
    ],
)
def test_a_bad_cut_is_refused(by, message):
    with pytest.raises(relctx.InputError, match=message):
        cut_sizes([1, "10+"], by)


def test_too_many_groups_or_contexts_are_refused(monkeypatch):
    table = pd.DataFrame({f"c{n}": ["x", "y"] for n in range(101)})
    relctx.import_judgements(table.assign(page=["a", "b"], relevant=1))
    with pytest.raises(relctx.InputError, match="101 contexts are past the limit of 100"):
        relctx.context_groups(all_contexts=True)
    monkeypatch.setattr("relctx_files.limits.GROUPS", 1)
    with pytest.raises(relctx.InputError, match="c0 has 2 groups, past the limit of 1"):
        relctx.context_groups("c0")
