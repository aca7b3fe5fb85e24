import logging

import pytest

import relctx
from saving import workbook
from support import rows, write

JUDGEMENTS = "user,session,time,page,grade\nP1,1,10,a,1\nP1,2,10,b,0\np2,1,50,c,1\np3,1,5,d,0\n"
QUALTRICS = """\
StartDate,Status,IPAddress,Finished,RecipientEmail,LocationLatitude,participant_id,Q1,Q2,Q3
Start Date,Response Type,IP Address,Finished,Recipient Email,Location Latitude,Your id,"Years,
in all",Field,Contact
"{""ImportId"":""startDate""}",{},{},{},{},{},"{""ImportId"":""QID0""}",{},{},{}
2025-01-01,0,192.0.2.1,False,,55.8,p1,9,,
2025-01-02,0,192.0.2.1,True,,55.8,p1,3,law,
2025-01-02,0,192.0.2.2,True,,55.9,p2,5,art,p2@example.org
2025-01-03,0,192.0.2.2,True,,55.9,p2,5,music,
"""


def joined(select, *tables, judgements=JUDGEMENTS, **options):
    names = [f"join-{number}" for number in range(len(tables))]
    write(".", {"s.csv": judgements, **dict(zip(names, tables, strict=True))})
    relctx.import_judgements("s.csv", join=names, **options)
    return rows(relctx.query(f"select {select} from judgements order by line"))


def test_a_qualtrics_export_joins_without_more_rows_or_personal_data(caplog):
    caplog.set_level(logging.INFO)
    found = joined(
        "* exclude (study, page_id, session, grade, relevant, line, time, search_stage)", QUALTRICS
    )
    assert found == [
        ("P1", "a", "3", "law"),
        ("P1", "b", "3", "law"),
        ("p2", "c", "5", None),
        ("p3", "d", None, None),
    ]
    assert "not imported: ipaddress, recipient_email, location_latitude, q3." in caplog.text
    assert 'such as q2 of "p2" on lines 7, 8' in caplog.text
    assert 'no row for 1 of 4 judgements, such as those of "p3"' in caplog.text


def test_a_session_table_gives_bounds_and_keys_for_the_next_join():
    sessions = (
        "user;session;session_start;session_end;topic\np1;1;0;90;t1\np1;2;0;12;t2\np2;1;0;90;t1"
    )
    topics = workbook({"topics": [["Topic", "Complexity"], ["t1", "high"], ["t2", "low"]]})
    assert joined("search_stage, complexity", sessions, topics) == [
        ("stage-1", "high"),
        ("stage-3", "low"),
        ("stage-2", "high"),
        (None, None),
    ]


def test_a_forms_own_timestamp_and_rating_are_neither_keys_nor_roles():
    form = "Timestamp,time,user,rating\n2025-01-01,x,p1,7"
    assert joined("grade, time, joined_timestamp, joined_time, joined_rating", form)[0] == (
        "1",
        "10",
        "2025-01-01",
        "x",
        "7",
    )


def test_ids_that_differ_as_text_stay_apart():
    judgements = "user,page,grade\n001,a,1\n1,a,1"
    assert joined("age", "user,age\n1,30\n001,40", judgements=judgements) == [("40",), ("30",)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("name,age\np1,3", "shares no column"),
        ("user,age\n01,3", r'no row matches .*\nThe judgements have: "p1".*\nThis table has: "01"'),
        ("user,age\np1,3,4", "line 2: it has 3 cells"),
    ],
)
def test_a_join_that_cannot_be_made_is_refused(table, message):
    with pytest.raises(relctx.InputError, match=message):
        joined("*", table)


def test_row_numbers_and_comments_are_no_keys():
    judgements = ",user,page,grade,comment\n0,p1,a,1,\n1,p1,b,1,odd\n2,p2,c,0,"
    assert joined("age", ",user,age,comment\n0,p2,40,\n1,p1,30,", judgements=judgements) == [
        ("30",),
        ("30",),
        ("40",),
    ]


def test_personal_columns_are_told_from_answers(caplog):
    caplog.set_level(logging.INFO)
    header = (
        "user,Name,City,RemoteAddr,origin,task_location,How often do you e-mail?,browser_version"
    )
    found = joined(
        "task_location, how_often_do_you_e_mail, browser_version",
        f"{header}\np1,a,b,c,192.0.2.1:80,lab,daily,120.0.1.5",
    )
    assert found[0] == ("lab", "daily", "120.0.1.5")
    assert "not imported: name, city, remote_addr, origin." in caplog.text
