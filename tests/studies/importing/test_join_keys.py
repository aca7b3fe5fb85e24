"""A join's key is certain, or it is asked for. The tables are synthetic."""

import re

import pandas as pd
import pytest

import relctx
from relctx_studies.importing.options import Join, Options
from relctx_studies.importing.reading import read_study
from support import shared, write

RATINGS = "id,user_id,page,grade\n1,1,a,0\n2,1,b,1\n3,2,c,0\n4,2,d,1\n"


def joined(judgements, other, on=None, **options):
    """The contexts of the joined study, with None for a blank."""
    write(".", {"s.csv": judgements, "t.csv": other})
    contexts = read_study("s.csv", "s", Options(joins=[Join("t.csv", on or {})], **options))[
        0
    ].contexts
    return contexts.astype(object).where(contexts.notna(), None).to_dict("list")


def advice(error):
    """The keys that each line of an error suggests."""
    lines = (re.findall(r"--on ([a-z_\d]+)=(\w+)", line) for line in str(error).splitlines())
    return [dict(pairs) for pairs in lines if pairs]


def refused(judgements, other, **options):
    with pytest.raises(relctx.InputError, match=r"t\.csv") as refusal:
        joined(judgements, other, **options)
    return advice(refusal.value)


@pytest.mark.parametrize(
    ("judgements", "people"),
    [
        (RATINGS, "id,age\n1,20\n2,30"),
        (RATINGS, "id,age\n1,20\n2,30\n3,40\n4,50"),
        (RATINGS.replace("id,user_id", "nr,proband"), "nr,age\n1,20\n2,30"),
        (RATINGS, "id,user_id,age\n1,2,30\n2,1,20"),
        (RATINGS, "code,age\n1,20\n2,30"),
        (
            "id,page,grade\n1,a,0\n1,b,1\n2,c,0\n2,d,1",
            "id,participant,age\n1,2,30\n2,1,20",
        ),
        (
            "user,language,page,grade\n1,de,a,0\n1,en,b,1\n2,de,c,0\n2,en,d,1",
            "id,language,age\n1,en,20\n2,de,30",
        ),
        (
            "user,language,page,grade\n1,de,a,0\n1,en,b,1\n2,de,c,0\n2,en,d,1",
            "user,language,age\n1,en,20\n2,de,30",
        ),
        (
            "user,turn,page,grade\n1,1,a,0\n1,2,b,1\n2,1,c,0\n2,2,d,1",
            "who,turn,age\n1,2,20\n2,1,30",
        ),
    ],
    ids=[
        *("id", "as many people as rows", "other headers", "id beside the key", "nothing shared"),
        *("their id numbers rows", "only a context is shared", "a context is shared too"),
        "the people have an unknown header",
    ],
)
def test_a_doubtful_key_is_refused_with_one_that_works(judgements, people):
    on = refused(judgements, people)[0]
    assert joined(judgements, people, on)["age"] == ["20", "20", "30", "30"]


def test_row_numbers_are_doubted_although_a_participant_has_no_row():
    people = "id,age\n1,20\n2,30\n3,40\n4,50"
    ratings = RATINGS.replace("4,2,d", "4,9,d")
    assert joined(ratings, people, refused(ratings, people)[0])["age"] == ["20", "20", "30", None]


def test_an_id_that_does_mean_the_same_can_be_named():
    times = "id,dwell\n2,6\n1,5\n4,8"
    assert joined(RATINGS, times, refused(RATINGS, times)[1])["dwell"] == ["5", "6", None, "8"]
    anonymous = "id,page,grade\n1,a,0\n2,b,1\n3,c,1\n4,d,1"
    assert joined(anonymous, times, *refused(anonymous, times))["dwell"] == ["5", "6", None, "8"]


def test_a_shared_context_that_is_part_of_the_key_can_be_named():
    judgements = "user,phase,page,grade\np1,pre,a,0\np1,post,a,1"
    moods = "user,phase,mood\np1,pre,calm"
    assert joined(judgements, moods, refused(judgements, moods)[1])["mood"] == ["calm", None]


@pytest.mark.parametrize(
    ("judgements", "other", "columns"),
    [
        ("id,page,grade\n1,a,0\n2,b,1", "id,mark\n2,b\n1,a", {}),
        ("id,user,page,grade\nk7,1,a,0\nk9,2,b,1", "id,mark\nk9,b\nk7,a\nk8,c", {}),
        ("id,task,page,grade\n1,1,a,0\n2,1,b,1", "id,mark\n2,b\n1,a\n3,c", {"participant": "id"}),
        ("user,arm,page,grade\n1,u,a,0\n2,v,b,1", "user,arm,mark\n2,v,b\n1,u,a", {}),
        ("user,arm,page,grade\n1,u,a,0\n1,v,b,1", "user,arm,mark\n1,v,b\n1,u,a", {}),
        ("user,arm,page,grade\n1,u,a,0\n2,v,b,1", "arm,mark\nv,b\nu,a", {}),
        ("user,page,grade\n007,a,0\n010,b,1", "user,mark\n10,b\n7,a", {}),
        ("user,page,grade\n7,a,0\n10,b,1", "user,mark\n10.0,b\n7.0,a", {}),
        ("user,page,grade\n1.1,a,0\n1.10,b,1", "user,mark\n1.10,b\n1.1,a", {}),
    ],
)
def test_a_certain_key_needs_no_option(judgements, other, columns):
    assert joined(judgements, other, columns=columns)["mark"] == ["a", "b"]


def test_rows_that_mostly_disagree_show_that_part_of_the_key_is_missing():
    judgements = "user,task,page,grade\np1,t1,a,0\np1,t2,b,1\np2,t1,c,1"
    answers = "user,aufgabe,effort\np1,t1,3\np1,t2,4\np2,t1,5\np2,t2,6"
    assert joined(judgements, answers, *refused(judgements, answers))["effort"] == ["3", "4", "5"]
    assert joined(judgements, answers, {"user": "user"})["effort"] == [None] * 3


def test_a_key_that_few_rows_of_either_table_match_is_asked_for():
    judgements = "user,page,grade\n1,a,0\n2,b,1\n3,c,1"
    people = "user,age\n3,20\n4,30\n5,40"
    assert joined(judgements, people, *refused(judgements, people))["age"] == [None, None, "20"]
    assert joined(judgements, "user,age\n3,20")["age"] == [None, None, "20"]


@pytest.mark.parametrize(
    ("on", "message"),
    [
        ({"who": "id"}, r's.csv: there is no column "who".\n.*before.*user_id'),
        ({"id": "user_id"}, r't.csv: there is no column "user_id".\n.*after.*id, age'),
    ],
)
def test_on_must_name_a_column_of_each_table(on, message):
    with pytest.raises(relctx.InputError, match=message):
        joined(RATINGS, "id,age\n1,20", on)


@pytest.mark.parametrize("empty", ["user_id,age\n", "other,age\n,\n", "id;age"])
def test_a_table_with_only_a_header_has_no_rows(empty):
    with pytest.raises(relctx.InputError, match=r"t\.csv: it has no rows"):
        joined(RATINGS, empty)


def test_qualtrics_old_form_gives_only_the_finished_answers():
    people = (
        "V1,V2,V3,V4,V5,V6,V7,V8,V9,V10,user_id,Q1\n"
        "ResponseID,ResponseSet,Name,ExternalDataReference,EmailAddress,IPAddress,Status,"
        "StartDate,EndDate,Finished,user_id,How often do you search?\n"
        "R_0,Default,Alpha Example,s100001,a@example.org,192.0.2.1,0,2015-01-01,2015-01-01,0,1,9\n"
        "R_1,Default,Alpha Example,s100001,a@example.org,192.0.2.1,0,2015-01-02,2015-01-02,1,1,2\n"
    )
    found = joined(RATINGS, people)
    assert (list(found), found["q1"]) == (["id", "v1", "q1"], ["2", "2", None, None])


def test_the_command_refuses_an_id_and_takes_its_own_advice(cli, here):
    folder = shared("cases/join-on-id")
    command = ["import", folder / "ratings.csv", "--join", folder / "people.csv"]
    refusal = cli(*command)
    assert (refusal.code, advice(refusal.err)[0]) == (2, {"user_id": "id"})
    assert not list(here.iterdir())
    assert cli(*command, "--on", "user_id=id").code == 0
    ages = relctx.query("select age::int as age from judgements order by line")["age"]
    assert ages.tolist() == [20, 20, 30, 30, 40, 40, 50, 50]


def test_the_raters_of_web_designs_get_their_own_ages():
    ratings = shared("data/studies/web-design/Ratings_Human.csv")
    people = ratings.with_name("Ratings_Human_Demographics_Anon.csv")
    options = {"columns": {"relevance": "Aesth"}, "relevant": ">=6"}
    with pytest.raises(relctx.InputError) as refusal:
        read_study(ratings, "s", Options(joins=[Join(people)], **options))
    on = advice(refusal.value)[0]
    study, _ = read_study(ratings, "s", Options(joins=[Join(people, on)], **options))
    ages = pd.read_csv(people, dtype=str).set_index("id")["age"]
    expected = pd.read_csv(ratings, dtype=str)["user_id"].map(ages)
    assert study.contexts["age"].fillna("").tolist() == expected.fillna("").tolist()


def test_a_short_questionnaire_in_qualtrics_old_form_is_joined_without_names_or_addresses():
    folder = shared("cases/qualtrics-legacy-join")
    options = Options(joins=[Join(folder / "people.csv")])
    contexts = read_study(folder / "judgements.csv", "s", options)[0].contexts
    assert (list(contexts), contexts["q1"][0]) == (["v1", "q1"], "2")
