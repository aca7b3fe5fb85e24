import json
import logging
import re
from collections import Counter

import pandas as pd
import pytest

import relctx
from saving import json_lines
from support import PROJECT, rows, shared, write


def imported(files, select, **options):
    relctx.import_judgements(write(".", files) / next(iter(files)), **options)
    return rows(relctx.query(f"select {select} from judgements order by line"))


def totals(status):
    return dict(rows(status[status["name"].isna()][["item", "count"]]))


def session(times, first_rank=1, score=""):
    start, one, two, three, end = times
    results = "".join(
        f'<result rank="{first_rank + n}"><url>http://x.org/{n}</url>'
        f"<clueweb09id>d{n}</clueweb09id></result>"
        for n in range(3)
    )
    clicks = "".join(
        f'\n<click starttime="{time}"><rank>{first_rank + n}</rank>{score}</click>'
        for n, time in enumerate((one, two, three))
    )
    return f"""<?xml version='1.0' encoding='utf8'?><log><session num="9" starttime="{start}">
        <topic num="4" goal="amorphous"/><interaction><query>é</query><results>{results}</results>
        <clicked>{clicks}</clicked></interaction><currentquery
        starttime="{end}"/></session></log>"""


QRELS = "4 0 d0 2\n4\t0\td1\t-2\n5 0 d2 1\n"
SECONDS = ("0", "29.9", "30", "80", "90")
CLOCK = ("09:59:00.0", "09:59:29.9", "09:59:30", "10:00:20", "10:00:30.000")


@pytest.mark.parametrize("times", [SECONDS, CLOCK])
def test_clicks_take_their_grades_from_qrels(times):
    files = {"log.xml": session(times), "qrels": QRELS}
    select = "line, page, topic, goal, grade, search_stage"
    assert imported(files, select, qrels="qrels", relevant=">=1") == [
        (4, "d0", "4", "amorphous", "2", "stage-1"),
        (5, "d1", "4", "amorphous", "-2", "stage-2"),
    ]
    assert totals(relctx.study_status())["unjudged"] == 1


def test_scored_clicks_with_ranks_from_zero():
    log = session(SECONDS, first_rank=0, score='<annotation score="3"/>')
    assert imported({"log.xml": log}, "page, query, relevant", relevant=">=3") == [
        (f"d{n}", "é", True) for n in range(3)
    ]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"l": session(SECONDS)}, {}, "needs --qrels"),
        ({"l": session(SECONDS)[:-20]}, {}, "line 6: this is not valid XML"),
        ({"l": "<topics><topic/></topics>"}, {}, "no <session>"),
        ({"l": session(SECONDS), "q": "7 0 d0 1"}, {"qrels": "q"}, "begin with: 7 d0\n.*: 4 d0"),
        ({"l": session(SECONDS), "q": "topic,doc\n"}, {"qrels": "q"}, "not TREC qrels"),
        (
            {"l": session(SECONDS).replace("<rank>2", "<rank>8"), "q": "4 0 d0 1"},
            {"qrels": "q"},
            "line 5: .* rank 8",
        ),
        ({"q": QRELS}, {}, "The grades are: -2, 1, 2"),
        ({"q": QRELS + "6 0 d3\n"}, {"relevant": ">0"}, "line 4: it is not a topic"),
    ],
)
def test_bad_logs_are_refused(files, options, message):
    with pytest.raises(relctx.InputError, match=message):
        imported(files, "*", **options)


def test_qrels_are_a_study_and_can_grade_a_table():
    expected = [("4", "d0", True), ("4", "d1", False), ("5", "d2", True)]
    assert imported({"q": QRELS}, "topic, page, relevant", relevant=">0", study="s") == expected
    files = {"t.csv": "topic,docno,rating\n4,d0,bad", "q": "4 1 d0 0\n4 2 d0 1\n4 3 d0 0"}
    assert imported(files, "relevant, logged_rating", qrels="q", study="s") == [(True, "bad")]


def test_ratings_in_index_folders(here):
    index = "1|hot|http://x.org/1|Fri Oct 13|A title that\n  spills | over\n"
    index += "2|cold|http://x.org/2|Fri|\n"
    write(
        here / "sw",
        {"A/index": index, "B/index": index[:30]} | dict.fromkeys(["A/1", "A/2", "B/1"], "<p>"),
    )
    assert len(relctx.extract_pages("sw")) == 3
    relctx.import_judgements("sw", relevant="hot")
    sql = (
        "select study, topic, name, relevant from judgements join pages using (page_id) order by 3"
    )
    assert rows(relctx.query(sql)) == [
        ("sw", "A", "A/1", True),
        ("sw", "A", "A/2", False),
        ("sw", "B", "B/1", True),
    ]


def searchx(second, event, url=None, action=None, user="u1", session="s1"):
    return {
        "event": {"click": "SEARCHRESULT_CLICK_URL", "mark": "BOOKMARK_ACTION"}.get(event, event),
        "userId": user,
        "sessionId": session,
        "date": {"$date": f"2025-04-03T10:00:{second:02}Z"},
        "task": "trip",
        "meta": {"url": url, "action": action},
    }


EVENTS = [
    searchx(0, "SEARCH_QUERY"),
    searchx(5, "click", "http://x.org/kept", user=None),
    searchx(6, "mark", "http://x.org/kept#top", "add", user=None),
    searchx(50, "click", "http://x.org/kept"),
    searchx(25, "click", "http://x.org/dropped"),
    searchx(40, "mark", "http://x.org/dropped", "remove"),  # Logged before the earlier add.
    searchx(26, "mark", "http://x.org/dropped", "add"),
    searchx(45, "mark", "http://x.org/unseen", "add"),
    searchx(7, "click", "http://x.org/kept", user="u2", session="s2"),
    searchx(59, "WINDOW_CLOSE"),
]
AS_CSV = pd.DataFrame(EVENTS).map(lambda v: json.dumps(v) if isinstance(v, dict) else v)
AS_CSV["date"] = [event["date"]["$date"] for event in EVENTS]


@pytest.mark.parametrize(
    "log",
    [json_lines(EVENTS), json.dumps(EVENTS, indent=1), AS_CSV.to_csv(index=False)],
    ids=["lines", "array", "csv"],
)
def test_a_click_is_relevant_if_still_bookmarked_at_the_end(log, caplog):
    caplog.set_level(logging.INFO)
    select = "participant, page, relevant, task, search_stage"
    assert imported({"log": log}, select, mapping="searchx") == [
        ("u1", "http://x.org/kept", True, "trip", "stage-1"),
        ("u1", "http://x.org/dropped", False, "trip", "stage-2"),
        ("u2", "http://x.org/kept", False, "trip", None),
    ]
    assert "10 events. 4 are clicks, which make 3 judgements" in caplog.text
    assert "never clicked in their session are left out: 1" in caplog.text


def test_the_manuals_logui_mapping():
    def event(second, name, doc=None, **specific):
        return {
            "eventType": "interactionEvent",
            "eventDetails": {"type": "click", "name": name},
            "sessionID": "s",
            "timestamps": {"eventTimestamp": f"2025-04-03T10:00:{second:02}.000Z"},
            "applicationSpecificData": specific,
            "metadata": [{"name": "docid", "value": doc}] if doc else [],
        }

    log = [
        event(0, "QUERY_SUBMITTED", userID="u7", condition="grid"),
        event(10, "RESULT_CLICK", "d1"),
        event(11, "SAVE_CLICK", "d1"),
        event(30, "RESULT_CLICK", "d2"),
    ]
    [mapping] = re.findall(
        r"```toml\n(.*?)```", (PROJECT / "docs/formats.md").read_text(), re.DOTALL
    )
    files = {"log.json": json.dumps(log), "logui.toml": mapping}
    assert imported(
        files, "participant, interface, page, relevant, search_stage", mapping="logui.toml"
    ) == [
        ("u7", "grid", "d1", True, "stage-2"),
        ("u7", "grid", "d2", False, "stage-3"),
    ]


MAPPING = """session = "sessionId"
page = "meta.url"
click.event = "SEARCHRESULT_CLICK_URL"
bookmark.event = "BOOKMARK_ACTION"
"""


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        (MAPPING.replace("meta.url", "link"), 'no event has the field "link"'),
        (MAPPING.replace("BOOKMARK_", ""), r"fits \[bookmark\]. In the log, event is SEARCH"),
        (MAPPING + 'unbookmark.meta.act = "remove"', r"\[unbookmark\].* meta.act is absent"),
        (MAPPING + 'unbookmark.meta.action = "Remove"', "meta.action is add, remove"),
        (MAPPING.replace("page", "pages"), '"pages" is not a setting'),
        (MAPPING.replace("session =", "#"), "needs participant or session"),
        (MAPPING + "oops", "not valid TOML"),
        (MAPPING + 'time = "task"', 'line 2: "trip" is not a time'),
    ],
)
def test_bad_mappings_are_refused(mapping, message):
    with pytest.raises(relctx.InputError, match=message):
        imported({"log": json_lines(EVENTS), "m.toml": mapping}, "*", mapping="m.toml")


def test_a_click_whose_participant_cannot_be_told_is_a_bad_row():
    log = json_lines([*EVENTS, searchx(9, "SEARCH_QUERY", user="partner")])
    with pytest.raises(relctx.InputError, match="line 2: this click has no userId"):
        imported({"log": log}, "*", mapping="searchx")


def test_thuirs_log():
    path = shared("data/logs/thuir/search_logs.xml")
    scores = Counter(re.findall(r'<annotation score="(\d)"', path.read_text("utf-8")))
    relctx.import_judgements(path, relevant=">=3")
    assert dict(rows(relctx.query("select grade, count(*) from judgements group by 1"))) == scores
    assert [scores[grade] for grade in "1234"] == [488, 327, 333, 364]
    sql = "select count(search_stage), count(distinct participant), max(line) from judgements"
    assert rows(relctx.query(sql)) == [(1512, 25, 83961)]


def test_the_trec_session_track():
    folder = shared("data/logs/trec-session-2013")
    grades = {
        (t, d): int(g)
        for t, _, d, g in map(str.split, (folder / "qrels.txt").read_text().splitlines())
    }
    clicked = []
    for text in (folder / "sessiontrack2013.xml").read_text("utf-8").split("<session ")[1:]:
        topic = re.search(r'<topic num="(\d+)"', text)[1]
        for query in text.split("<interaction "):
            ids = dict(re.findall(r'(?s)<result rank="(\d+)">.*?<clueweb12id>(.*?)<', query))
            clicked += [
                grades.get((topic, ids[rank])) for rank in re.findall(r"<rank>(\d+)", query)
            ]
    status = relctx.import_judgements(
        folder / "sessiontrack2013.xml",
        qrels=folder / "qrels.txt",
        join=folder / "sessiontopicmap.txt",
        relevant=">=1",
    )
    assert (totals(status)["rows"], len(clicked)) == (586, 586)
    found = relctx.query("select grade::int as grade from judgements order by line")["grade"]
    assert list(found) == [grade for grade in clicked if grade is not None]
    assert (
        totals(relctx.import_judgements(folder / "qrels.txt", relevant=">=1"))["judgements"]
        == 13132
    )


def test_syskill_and_weberts_indexes_equal_their_table():
    for study in ("syskill-webert", "syskill-webert.csv"):
        relctx.import_judgements(shared(f"data/{study}"), relevant="hot", study=study)
    sql = "select count(*) as n from judgements group by page, topic, grade"
    assert list(relctx.query(sql)["n"]) == [2] * 327


def test_searchx_as_its_front_end_logs_it():
    events = [
        searchx(1, "click", "http://x.org/a"),
        searchx(2, "mark", "http://x.org/a", "add"),
        searchx(3, "click", "http://x.org/b"),
        searchx(4, "mark", "http://x.org/b", "add"),
        searchx(5, "EXCLUDE_ACTION", "http://x.org/b", "add"),
    ]
    log = json_lines(event | {"task": {"id": "trip", "data": {"size": 2}}} for event in events)
    assert imported({"log": log}, "page, task, relevant", mapping="searchx") == [
        ("http://x.org/a", "trip", True),
        ("http://x.org/b", "trip", False),
    ]


def test_a_log_whose_clicks_and_bookmarks_name_other_pages_is_refused():
    log = json_lines([searchx(1, "click", "http://x.org/a"), searchx(2, "mark", "doc-17", "add")])
    with pytest.raises(relctx.InputError, match="never name the same page"):
        imported({"log": log}, "page", mapping="searchx")
