"""The roles of topic and query, the participant, and the units that follow from them."""

import re

import numpy as np
import pandas as pd
import pytest

import relctx
from relctx.contexts.data.loading import load_contexts
from relctx_studies.choosing.choices import NO_CHOICES, Choices
from relctx_studies.grouping.design import Design
from relctx_warehouse.connection import reading
from relctx_warehouse.judgements import load_study

ROWS = np.arange(48)
EIGHT = ROWS // 6


@pytest.fixture
def db(here):
    return here / "study.duckdb"


def table(**columns):
    return pd.DataFrame({"page": [f"d{row}" for row in ROWS], "relevant": ROWS % 2, **columns})


def texts(pattern, numbers=EIGHT):
    return [pattern.format(number) for number in numbers]


def design(db, by=(), choices=NO_CHOICES):
    with reading(db) as connection:
        options = {"needs_pages": False, "choices": choices}
        loaded = load_contexts(connection, by, False, None, "content", **options)[-1]
    return Design.of(loaded.splitter, loaded.votes.corpus.pages).without(loaded.context)


def sizes(found):
    return {unit: len(set(numbers[numbers >= 0])) for unit, numbers in found.units.items()}


def stored(db, name="dataframe"):
    with reading(db) as connection:
        return load_study(connection, name)


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({}, {"topic": "topic_id", "query": "query"}),
        ({"topic": "Task", "query": "qid"}, {"topic": "task", "query": "qid"}),
        ({"topic": "query"}, {"topic": "query"}),
        ({"topic": "", "query": ""}, {}),
        ({"topic": "study"}, {"topic": "study_column", "query": "query"}),
    ],
)
def test_the_topic_and_the_query_are_stored_and_stay_contexts(db, columns, roles):
    rows = table(qid=ROWS % 4, topic_id=ROWS % 2, query=texts("q {}"), task=ROWS % 3, study=EIGHT)
    relctx.import_judgements(rows, columns=columns, db=db)
    study = stored(db)
    assert study.roles == roles
    assert list(study.contexts) == ["qid", "topic_id", "query", "task", "study_column"]


def test_a_session_is_a_participant_on_a_topic_whatever_is_left_out(db):
    relctx.import_judgements(table(user=EIGHT, task=ROWS % 3), columns={"topic": "task"}, db=db)
    assert sizes(design(db)) == {"participant": 8, "session": 24, "topic": 3, "page": 48}
    choices = Choices.parse(["topic > 0"], ["half=line % 2"], None, [])
    assert sizes(design(db, "half", choices)) == {
        "participant": 8,
        "session": 16,
        "topic": 2,
        "page": 32,
    }
    assert "topic" not in design(db, "task").units


def test_stages_are_thirds_of_the_work_on_one_topic(db):
    rows = table(user="u", task=ROWS // 3, time=ROWS)
    relctx.import_judgements(rows, columns={"topic": "task"}, db=db)
    assert stored(db).contexts["search_stage"].tolist() == ["stage-1", "stage-2", "stage-3"] * 16


def test_roles_by_position_and_from_joined_and_stacked_columns(db, here):
    table(task=ROWS % 3).to_csv(here / "bare.csv", header=False, index=False)
    columns = {"page": "1", "relevance": "2", "topic": "3"}
    relctx.import_judgements(here / "bare.csv", no_header=True, columns=columns, db=db)
    assert stored(db, "bare").roles == {"topic": "3"}

    words = table(words=texts("q {}")).drop(columns="relevant")
    options = {"stack": "topic=relevant,other", "join": words, "columns": {"query": "words"}}
    relctx.import_judgements(table(other=1), db=db, **options)
    assert stored(db).roles == {"topic": "topic", "query": "words"}


@pytest.mark.parametrize(("header", "columns"), [("qid", {}), ("task", {"topic": "task"})])
def test_the_topic_is_a_context_by_that_name_and_then_no_unit(db, header, columns):
    relctx.import_judgements(table(**{header: ROWS % 3}), columns=columns, db=db)
    groups = relctx.context_groups("topic", db=db)
    assert groups["group"].tolist() == ["all", "0", "1", "2"]
    assert groups["judgements"].tolist() == [48, 16, 16, 16]
    assert "topic" not in design(db, "topic").units
    assert set(relctx.context_groups(all_contexts=True, db=db)["context"]) == {"all", header}


def test_a_context_named_topic_keeps_that_name_where_another_has_the_role(db):
    rows = table(topic=ROWS % 2, task=ROWS % 3)
    relctx.import_judgements(rows, columns={"topic": "task"}, db=db)
    assert relctx.context_groups("topic", db=db)["judgements"].tolist() == [48, 24, 24]
    assert sizes(design(db, "topic"))["topic"] == 3


def test_qrels_grade_by_the_chosen_topic(db, here):
    (here / "qrels").write_text("1 0 a 1\n2 0 a 0\n")
    rows = pd.DataFrame({"page": "a", "topic": [1, 2], "need": [2, 1]})
    relctx.import_judgements(rows, qrels=here / "qrels", columns={"topic": "need"}, db=db)
    assert stored(db).rows["relevant"].tolist() == [False, True]


def test_a_derived_topic_plays_the_role(db):
    relctx.import_judgements(table(task=ROWS % 3), db=db)
    assert sizes(design(db, (), Choices.parse([], ["topic=task"], None, [])))["topic"] == 3


@pytest.mark.parametrize("column", ["url", "host"])
def test_www_and_letter_case_do_not_split_a_site(db, column):
    sites = ["www.example.org", "Example.ORG", "WWW.EXAMPLE.org", "example.com"] * 12
    urls = [f"https://{site}/{row}" for row, site in enumerate(sites)]
    relctx.import_judgements(table(**{column: urls if column == "url" else sites}), db=db)
    assert design(db).units["host"].tolist() == [1, 1, 1, 0] * 12


def test_the_participant_is_no_unit_when_it_is_tested_under_its_own_header(db):
    relctx.import_judgements(table(judge=texts("j{}")), db=db)
    assert "participant" in design(db).units
    assert "participant" not in design(db, "judge").units


@pytest.mark.parametrize(
    ("columns", "people"),
    [
        ({"ResponseId": texts("R_{}")}, 8),
        ({"contact": texts("p{}@example.org")}, 8),
        ({"participant": texts("p{}@example.org")}, 8),
        ({"worker": texts("p{}@example.org")}, 8),
        ({"ResponseId": texts("R_{}", ROWS), "email": texts("p{}@example.org")}, 8),
        ({"ResponseId": texts("R_{}"), "email": ["a@example.org", "b@example.org", ""] * 16}, 8),
        ({"email": ["a@example.org", "A@Example.org", "b@example.org"] * 16}, 2),
        ({"user": ["a@example.org", "person-1"] * 24}, 2),
        ({"sender": texts("p{}@example.org")}, 0),
        ({"response_id": texts("r{}", ROWS)}, 0),
    ],
)
def test_responses_and_addresses_tell_people_apart(db, columns, people):
    relctx.import_judgements(table(**columns), db=db)
    assert sizes(design(db)).get("participant", 0) == people
    assert b"example.org" not in db.read_bytes().lower()


def test_pseudonyms_depend_on_neither_the_addresses_nor_the_order_of_rows(db):
    names = []
    for rows in (
        table(email=texts("p{}@example.org")),
        table(email=texts("q{}@example.com", 7 - EIGHT))[::-1],
    ):
        relctx.import_judgements(rows, db=db)
        names.append(stored(db).rows.set_index("page")["participant"].to_dict())
    assert names[0] == names[1]


def test_a_questionnaire_is_joined_on_the_address(db):
    people = pd.DataFrame({"email": texts("P{}@example.org", range(8)), "age": range(20, 28)})
    relctx.import_judgements(table(email=texts("p{}@example.org")), join=people, db=db)
    assert stored(db).contexts["age"].tolist() == texts("{}", 20 + EIGHT)


@pytest.mark.parametrize(
    "columns",
    [
        {"code": texts("A{}F9K")},
        {"ref": texts("P{:02}")},
        {"anon_id": 100 + EIGHT},
        {"crowd_worker": ["ann", "bo"] * 24},
        {"participant_panel_id": EIGHT},
        {"worker_id": EIGHT, "assessor": ROWS % 5},
    ],
)
def test_a_column_of_ids_is_asked_about_and_the_advice_works(db, columns):
    rows = table(arm=ROWS // 24, **columns)
    relctx.import_judgements(rows, db=db)
    with pytest.raises(relctx.InputError, match="--column participant= if") as raised:
        design(db, "arm")
    assert all(name in str(raised.value) for name in columns)
    assert len(relctx.context_groups("arm", db=db)) == 3
    assert len(relctx.study_status(db=db))
    assert "participant" not in design(db, ",".join(columns)).units

    [name] = re.findall(r"--column participant=(\w+)", str(raised.value))
    relctx.import_judgements(rows, columns={"participant": name}, db=db)
    assert sizes(design(db, "arm"))["participant"] == rows[name].nunique()
    relctx.import_judgements(rows, columns={"participant": ""}, db=db)
    assert "participant" not in design(db, "arm").units


def test_effects_asks_unless_the_ids_are_what_it_tests(db):
    rows = table(arm=ROWS // 24, code=texts("A{}F9K"))
    relctx.import_judgements(rows, db=db)
    with pytest.raises(relctx.InputError, match="--column participant=code"):
        relctx.context_effects("arm", db=db, resamples=99, jobs=1)
    assert "code" in set(relctx.context_effects("code", db=db, resamples=99, jobs=1)["context"])
    for name in ("code", ""):
        relctx.import_judgements(rows, columns={"participant": name}, db=db)
        assert "arm" in set(relctx.context_effects("arm", db=db, resamples=99, jobs=1)["context"])


def test_ordinary_contexts_are_not_asked_about(db):
    rows = table(
        interface=texts("v{}"),
        topic=texts("T{}"),
        rank=EIGHT,
        query=texts("h{}n1"),
        day=texts("2025-03-0{}"),
        seen=texts("2025-03-0{}T10:00:00Z"),
        dwell=EIGHT * 1.5,
        limit=texts("{}0s"),
        years=texts("{0}0-{0}9"),
        document_id=texts("FT91-{}"),
        task_id=EIGHT,
        tool=texts("system{}"),
        id=ROWS,
        uuid=texts("9f{}c", ROWS),
        user_age=20 + EIGHT,
        judgements_per_rater=EIGHT,
        student=["yes", "no"] * 24,
        subject=["maths", "art"] * 24,
        setting=texts("c{}", ROWS % 3),
    )
    relctx.import_judgements(rows, db=db)
    choices = Choices.parse([], ["code='x' || rank"], None, [])
    assert design(db, "rank", choices).possible_participants == ()
