"""Personal data. Every name, number and address here is synthetic, or reserved for examples."""

import logging
import re
from pathlib import Path

import pandas as pd
import pytest

import relctx
from relctx_files.tables import from_data_frame, read_table, snake_case
from relctx_studies.importing.columns import assign_columns
from relctx_studies.importing.options import Join, Options
from relctx_studies.importing.personal.removal import without_personal_data
from relctx_studies.importing.reading import read_study
from support import shared, write

PEOPLE = [0, 0, 1, 1, 2, 2, 3, 3]
NAMES = ["Alpha Example", "Beta Sample", "Gamma von Example", "Élan O'Sample"]


def each(values):
    """A value for each row, from a pattern or from a list with one for each participant."""
    return [values.format(n) if isinstance(values, str) else values[n] for n in PEOPLE]


def judgements(**columns):
    base = {"participant": each("p{}"), "page": list("abcdefgh"), "grade": [0, 1] * 4}
    return pd.DataFrame(
        {name: cells for name, cells in (base | columns).items() if cells is not None}
    )


def stored(frame, **options):
    return assign_columns(from_data_frame(frame), Options(**options))[0]


PERSONAL = [
    *[(header, "+44 7700 90000{}") for header in ("phone_no", "q7")],
    *[(header, "0770090010{}") for header in ("mobile", "Handynummer", "Téléphone", "tel")],
    ("Wie lautet Ihre Telefonnummer?", "030/23125-00{}"),
    ("Número de teléfono", "60000000{}"),
    ("q8", "030 23125 00{}"),
    ("q9", "(202) 555-010{}"),
    *[(header, "199{}-03-01") for header in ("date_of_birth", "DOB", "Date de naissance")],
    ("Geburtsdatum", "01.03.199{}"),
    ("When were you born?", "March 1, 199{}"),
    ("fecha_de_nacimiento", "3300{}"),
    *[(header, "Testname{} Example") for header in ("student_name", "Nom du participant", "Name")],
    *[(header, "Testname{}") for header in ("firstname", "Prénom", "Apellidos", "Imię", "naam")],
    *[(header, NAMES) for header in ("assessor", "rated_by", "Nome e cognome", "Answer.full_name")],
    ("Please give your name, so that we can pay you", NAMES),
    ("completed_by.first_name", "Testname{}"),
    *[(header, NAMES) for header in ("child_name", "preferred_name", "Name (first and last)")],
    *[(header, "199{}-03-01") for header in ("D.O.B.", "bday")],
    ("Your phone (for the raffle)", "0770090010{}"),
    ("twitter_handle", "@testname{}"),
    ("q15", "00:00:5e:00:53:0{}"),
    ("Probandenname", "Testname{}"),
    ("name", NAMES[:2] * 2),
    ("username", "testname8{}"),
    ("Anschrift", "Am Beispiel {}, Musterstadt"),
    ("q10", "1{} Example Street, Testtown"),
    ("q11", "Musterstraße 1{}"),
    ("PLZ", "1000{}"),
    ("postcode", "ZZ{} 1ZZ"),
    ("Code postal", "7500{}"),
    ("Wohnort", ["Adorf", "Bdorf", "Cdorf", "Cdorf"]),
    ("q12", "p{}@example.org"),
    ("E-Mail-Adresse", "p{} at example.org"),
    ("origin", "2001:db8::{}"),
    ("ipaddr", "192.0.{}.xxx"),
    ("Breitengrad", "52,5{}"),
    ("lng", "-4.25{}"),
    ("location", "55.86{}, -4.251"),
    ("token", "tok{}"),
    ("Matrikelnummer", "100000{}"),
    ("student_id", "s100000{}"),
    ("DNI", "0000000{}T"),
    ("q13", "000-12-345{}"),
    ("q14", ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000"] * 2),
]
ORDINARY = [
    *[(header, NAMES) for header in ("model_name", "task_name", "author", "title", "subject")],
    ("judge_name", ["gpt-4o", "Claude 3 Opus", "nist", "llama3-8b"]),
    ("assessor_name", "A{}"),
    ("assessor", "Assessor {}"),
    ("student", ["Full Time", "Part Time"] * 2),
    ("name", ["Dense", "Sparse"] * 2),
    ("ranked_by", ["Dense Retriever", "Query Likelihood"] * 2),
    ("client_name", ["Firefox", "Safari"] * 2),
    ("trial_code", "001-002-000{}"),
    ("chrome", "120.0.60.1{}"),
    ("card_id", "1234567{}"),
    ("nombre", "1{}"),
    ("query_tokens", "1{}"),
    ("token", ["the", "cat", "sat", "down"]),
    ("mobile", ["0", "1"] * 2),
    ("phone", ["Android", "iPhone 15", "Pixel 8", "none"]),
    ("email", ["yes", "no"] * 2),
    ("location", ["lab", "home", "lab", "online"]),
    ("city", ["Adorf", "Bdorf"] * 2),
    ("address", "https://example.org/{}"),
    ("link", "https://example.org/list@example.org/{}.html"),
    ("image", "logo{}@2x.png"),
    ("measure", "ndcg@10.{}"),
    *[(header, "170000000{}") for header in ("created", "timestamp_mobile", "cell_id")],
    ("tweet_id", "123456789012345678{}"),
    ("item", "0770090010{}"),
    ("hit", "AB12CDEF3456GH789{}"),
    ("started", "2025-03-0{} 10:00:00 +1000"),
    ("day", "01 02 202{}"),
    ("birth_year", "199{}"),
    ("change", "+1.2345678901{}"),
    ("lat", "25{}"),
    ("gaze_coordinates", "0.512{}, 0.3321"),
    ("long_click", "0.{}"),
    ("heading", "1.2.3.{}"),
    ("agent", "120.0.6099.10{}"),
    ("student_id", "1{}"),
    ("zip", ["true", "false"] * 2),
    ("cap", ["1000", "5000"] * 2),
]


@pytest.mark.parametrize(("header", "values"), PERSONAL)
def test_a_personal_column_is_left_out_unless_it_is_kept(header, values):
    frame, name = judgements(**{header: each(values)}), snake_case(header)
    table = stored(frame)
    assert name not in table.cells
    [advised] = re.findall(r"--keep (\w+)", table.notes[-1])
    assert stored(frame, keep=[advised]).cells[name].tolist() == each(values)


@pytest.mark.parametrize(("header", "values"), ORDINARY)
def test_an_ordinary_column_is_stored_whole(header, values):
    assert stored(judgements(**{header: each(values)})).cells[header].tolist() == each(values)


def test_without_a_participant_a_name_is_personal_unless_it_names_the_page():
    people = judgements(participant=None, page=list("abababab"), name=each(NAMES))
    assert "name" not in stored(people).cells
    assert "name" not in stored(people.assign(session=each("s{}"))).cells
    assert "name" in stored(people.assign(page=each("d{}"))).cells


@pytest.mark.parametrize(
    "text",
    [
        "see https://example.org or ask p@example.org.",
        "call +44 7700 900123",
        "pay GB82 WEST 1234 5698 7654 32 please",
    ],
)
def test_an_address_in_a_comment_is_left_blank(text):
    frame = judgements(comment=[text, *"bcdefgh"])
    table = stored(frame)
    assert table.cells["comment"].tolist() == ["", *"bcdefgh"]
    assert "--keep comment" in table.notes[-1]
    assert stored(frame, keep=["comment"]).cells["comment"].iloc[0] == text


def test_keep_must_name_a_column():
    with pytest.raises(relctx.InputError, match=r'no column "fone".*\n.*--keep one of: .* phone'):
        stored(judgements(phone=each("0770090010{}")), keep=["fone"])


def test_keep_must_name_a_column_beside_page_features_too():
    pages = pd.DataFrame({"page": ["a"], "size": [1]})
    with pytest.raises(relctx.InputError, match=r'no column "fone".*\n.*--keep one of: .* size'):
        read_study(judgements(), "s", Options(keep=["fone"], page_features=pages))


@pytest.mark.parametrize(
    ("header", "ids", "others"),
    [
        ("participant", "p{}@example.org", "q{}@example.com"),
        ("participant", "+44 7700 90000{}", "07700 90010{}"),
        ("participant", NAMES, "Testname{} Example"),
        ("Vorname", ["Alpha", "Beta", "Gamma", "Delta"], "Testname{}"),
        ("name", NAMES, "Testname{}"),
        ("student_id", "100000{}", "200000{}"),
        ("token", "tok{}", "abc{}x"),
    ],
)
def test_a_personal_id_becomes_a_pseudonym_that_does_not_depend_on_it(header, ids, others):
    def participants(values, **options):
        frame = judgements(**{"participant": None, header: values})
        table = stored(frame, columns={"participant": header}, **options)
        return table.cells[header.lower()].tolist()

    found = participants(each(ids))
    assert sorted(found) == each([f"person-{n}" for n in "1234"])
    assert found[::2] == found[1::2]
    assert participants(each(others)[::-1]) == found
    assert participants(each(ids), keep=[header]) == each(ids)


@pytest.mark.parametrize(
    "ids", ["P0{}", "User {}", "123456789{}", "A3F9K{}X", ["gpt-4o", "Claude Opus", "nist", "ab"]]
)
def test_a_code_or_a_model_stays_the_participant(ids):
    assert stored(judgements(participant=each(ids))).cells["participant"].tolist() == each(ids)


def test_a_name_among_codes_gets_a_pseudonym():
    found = stored(judgements(participant=each(["ab", "cd", NAMES[0], "ef"]))).cells["participant"]
    assert found.tolist() == each(["ab", "cd", "person-1", "ef"])


def test_an_address_among_the_grades_is_hidden_and_is_no_blank():
    found = stored(judgements(grade=["p@example.org", *"0101010"])).cells["grade"]
    assert found.tolist() == ["[personal]", *"0101010"]


def test_a_number_is_one_person_however_it_is_spaced():
    ids = ["+44 7700 900001", "+447700900001", "+44 7700 900002", "p4"]
    found = stored(judgements(participant=each(ids))).cells["participant"].tolist()
    assert (len(set(found[:4])), len(set(found)), found[-1]) == (1, 3, "p4")


@pytest.mark.parametrize(
    ("participants", "sessions"),
    [("p{}", "p{}@example.org"), (NAMES, [f"{name.lower()}-1" for name in NAMES])],
)
def test_a_session_that_names_its_person_gets_a_pseudonym(participants, sessions):
    table = stored(judgements(participant=each(participants), session=each(sessions)))
    assert set(table.cells["session"]) == {f"person-{n}" for n in "1234"}


def test_a_column_that_repeats_the_participants_name_is_left_out():
    files = each([f"{name.replace(' ', '_')}_task1" for name in NAMES])
    assert "log" not in stored(judgements(participant=each(NAMES), log=files)).cells


def test_joined_tables_and_page_features_lose_their_personal_columns_unless_kept():
    contacts = pd.DataFrame({"user": each("p{}"), "email": each("p{}@example.org")})
    answers = contacts[["email"]].assign(age=each("2{}"), Telefon=each("030 23125 00{}"))
    pages = pd.DataFrame({"page": ["a", "b"], "size": [1, 2], "phone": ["07700900100", ""]})
    options = {"joins": [Join(contacts), Join(answers)], "page_features": pages}
    study, _ = read_study(judgements(), "s", Options(**options))
    assert study.contexts.to_dict("list") == {"age": each("2{}")}
    assert study.page_values.features == ["size"]
    study, _ = read_study(judgements(), "s", Options(keep=["Telefon", "phone"], **options))
    assert list(study.contexts) == ["age", "telefon"]
    assert study.page_values.features == ["phone", "size"]


@pytest.mark.parametrize("names", [["one@example.org", "two@example.org"], NAMES[:2]])
def test_no_file_name_reason_or_note_tells_who_took_part(names, caplog):
    caplog.set_level(logging.INFO)
    log = "page,grade,dwell\na,1,2\nb,0,3\nc,1,three@example.org\n"
    write(".", {f"logs/{name}.csv": log for name in names})
    relctx.import_judgements(
        sorted(Path("logs").iterdir()),
        columns={"participant": "source_file"},
        join=pd.DataFrame({"source_file": names[:1], "age": [20]}),
        features="dwell",
        skip_bad_rows=True,
    )
    found = relctx.query("select distinct participant, age from judgements order by age")
    assert sorted(found["participant"]) == ["person-1", "person-2"]
    assert found["age"].iloc[0] == "20"
    assert "(file 2, line 4)" in relctx.study_status().to_csv()
    assert not re.search(
        rb"(?i)example\.org|a example|a sample", Path("relctx.duckdb").read_bytes()
    )
    assert "no row for 3 of 6 judgements, such as line 6" in caplog.text


@pytest.mark.parametrize(
    ("case", "contexts"),
    [
        ("personal-columns", ["task"]),
        ("limesurvey", ["id", "submitdate", "lastpage", "startlanguage", "seed"]),
    ],
)
def test_the_shared_cases(case, contexts):
    study, _ = read_study(shared(f"cases/{case}/judgements.csv"), "s", Options())
    assert list(study.contexts) == contexts
    assert "example" not in study.rows.to_csv()


@pytest.mark.parametrize(
    "name",
    [
        "ms-credibility/experts.csv",
        "logs/pathak/document_annotation.csv",
        "logs/thuir-news/logs.csv",
        "studies/web-design/Ratings_Human.csv",
    ],
)
def test_real_studies_lose_no_cell(name):
    table = read_table(shared(f"data/{name}"), ())
    assert without_personal_data(table, (), {}).cells.equals(table.cells)
