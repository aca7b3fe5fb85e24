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


@pytest.fixture(autouse=True)
def study(here):
    write(here, {"web/a.html": "", "web/b.html": "", "s.csv": TABLE})
    relctx.extract_pages("web")
    relctx.import_judgements("s.csv")


def test_votes_ties_and_missing_pages():
    groups = relctx.context_groups("Task")
    assert list(groups.columns) == [
        *("study", "context", "group", "judgements", "relevant_judgements", "relevant_documents"),
        *("nonrelevant_documents", "discarded_documents", "missing_pages"),
    ]
    assert rows(groups) == [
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
