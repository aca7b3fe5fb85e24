"""`--rename`, `--name-pattern`, `--unnest` and `--rows`, on synthetic files."""

import gzip
import re
import shlex
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

from relctx import InputError
from relctx_studies.importing.options import Join, Options
from relctx_studies.importing.reading import read_study
from saving import json_lines, parquet, zipped
from support import rows, shared, write


def read(files, select="page,relevant", source=None, **options):
    """Some columns of the study in `files`, which may be the content of one file."""
    files = files if isinstance(files, dict) else {"s.csv": files}
    write(".", files)
    study, _ = read_study(next(iter(files)) if source is None else source, "s", Options(**options))
    return rows(pd.concat([study.rows, study.contexts], axis="columns")[select.split(",")])


def refusal(*arguments, **options):
    with pytest.raises(InputError) as raised:
        read(*arguments, **options)
    return str(raised.value)


def advised(message, option):
    """The values that a message's last line gives to an option."""
    return [
        shlex.split(value)[0]
        for value in re.findall(rf"{option} ('[^']*'|\S+)", message.splitlines()[-1])
    ]


def renames(message):
    return dict(pair.split("=") for pair in advised(message, "--rename"))


def totals(case, **options):
    """The numbers of judgements, of relevant ones and of participants."""
    study, _ = read_study(shared(f"cases/{case}"), "s", Options(**options))
    relevant = study.rows["relevant"]
    return relevant.count(), relevant.sum(), study.rows["participant"].nunique()


def test_argillas_lists_need_unnest():
    columns = {"page": "id", "relevance": "label.responses", "participant": "label.responses.users"}
    case, options = "argilla-lists/records.jsonl", {"columns": columns, "relevant": "relevant"}
    with pytest.raises(InputError, match=r"records\.jsonl, line 1: it has several") as raised:
        totals(case, **options)
    assert totals(case, unnest=advised(str(raised.value), "--unnest"), **options) == (12, 9, 2)


def test_the_advice_leads_through_label_studios_nested_lists():
    columns = {
        "page": "data.page",
        "participant": "annotations.completed_by",
        "relevance": "annotations.result.value.choices",
    }
    case, unnest = "label-studio-json/export.json", []
    for _ in range(2):
        with pytest.raises(InputError, match=r"export\.json, line 2") as raised:
            totals(case, columns=columns, relevant="Relevant", unnest=unnest)
        unnest += advised(str(raised.value), "--unnest")
    assert totals(case, columns=columns, relevant="Relevant", unnest=unnest)[::2] == (12, 2)


def test_the_advice_for_trials_that_are_no_judgements_works():
    options = {"columns": {"relevance": "response.relevance"}, "relevant": ">=2"}
    with pytest.raises(InputError, match="line 2: it names no page") as raised:
        totals("jspsych-likert/data.json", **options)
    [condition] = advised(str(raised.value), "--rows")
    assert totals("jspsych-likert/data.json", rows=condition, **options)[0] == 6


@pytest.mark.parametrize("has_header", [True, False])
def test_the_advice_for_rows_without_a_page_works_with_a_join_and_without_a_header(has_header):
    table = "page,grade,user\n" * has_header + "a,1,u\n,0,u\nb,0,u\n"
    files = {"s.csv": table, "people.csv": "user,age\nu,30\n"}
    columns = {} if has_header else {"page": "1", "relevance": "2", "participant": "3"}
    options = {"joins": [Join("people.csv")], "has_header": has_header, "columns": columns}
    [condition] = advised(refusal(files, **options), "--rows")
    assert read(files, "page,age", rows=condition, **options) == [("a", "30"), ("b", "30")]


def test_a_random_choice_of_rows_is_the_same_each_time():
    table = "page,grade\n" + "".join(f"p{n},1\n" for n in range(100))
    assert read(table, rows="random() < 0.5") == read(table, rows="random() < 0.5")


def test_three_quarters_of_gorillas_responses_are_relevant():
    options = {"columns": {"relevance": "Response"}, "rows": "\"Zone Type\" like 'response%'"}
    assert totals("gorilla-events/task.csv", **options)[:2] == (8, 6)


VOTES = [
    {"page": "a", "user": ["p", "q"], "grade": [1, 0]},
    {"page": "b", "user": ["q"], "grade": [1]},
    {"page": "c", "user": [], "grade": []},
]


@pytest.mark.parametrize("form", ["JSON", "Parquet", "Python in CSV", "DataFrame"])
def test_lists_are_read_side_by_side_in_every_form(form):
    frame = pd.DataFrame(VOTES)
    content = {"JSON": json_lines(VOTES), "Parquet": parquet(VOTES)}.get(form, frame.to_csv())
    source = frame if form == "DataFrame" else None
    message = refusal(content, source=source)
    found = read(content, "page,participant,relevant", source, unnest=advised(message, "--unnest"))
    assert found == [("a", "p", True), ("a", "q", False), ("b", "q", True), ("c", None, None)]


def test_one_grade_for_a_list_of_pages_needs_unnest():
    table = json_lines([{"page": ["a", "b"], "grade": 1}])
    assert read(table, unnest=advised(refusal(table), "--unnest")) == [("a", True), ("b", True)]


def test_skipping_rows_of_several_labels_lists_them():
    write(".", {"s.jsonl": json_lines(VOTES)})
    study, _ = read_study("s.jsonl", "s", Options(skip_bad_rows=True))
    assert ([row.line for row in study.rejected], list(study.rows["page"])) == ([1], ["b", "c"])


def test_an_only_response_with_an_only_field_keeps_its_column():
    records = [
        {"page": "a", "votes": [{"by": "p", "grade": 1}, {"by": "q"}]},
        {"page": "b", "votes": [{"grade": 0}]},
    ]
    options = {"unnest": ["votes"], "rename": {"votes.grade": "grade", "votes.by": "user"}}
    found = read(json_lines(records), "participant,relevant", **options)
    assert found == [("p", True), ("q", None), (None, False)]


@pytest.mark.parametrize(
    ("users", "cause"), [("['p']", "grade has 2, user has 1"), ("['p' 'q']", "neither as JSON")]
)
def test_lists_that_do_not_pair_up_are_bad_rows(users, cause):
    table = f'page,grade,user\na,[1],p\nb,"[1, 0]",{users}\n'
    assert re.search(f"line 3: .*{cause}", refusal(table, unnest=["grade", "user"]))
    assert read(table, unnest=["grade", "user"], skip_bad_rows=True) == [("a", True)]


def test_unnest_names_the_columns_that_it_can_take_and_overwrites_none():
    table = json_lines([{"page": "a", "v_id": 9, "v": [{"id": 1, "grade": 1}]}])
    assert "--unnest one of: v." in refusal(table, unnest=["w"])
    options = {"unnest": ["v"], "columns": {"relevance": "v.grade"}}
    rename = renames(refusal(table, **options))
    assert read(table, "v_id,other_v_id", rename=rename, **options) == [("1", "9")]


EVENTS = """\
page,relevant,Trial No,topic,rt,group,id
a,1,09,1.1,TIMEOUT,x,9007199254740993
b,0,10,1.10,90,,9007199254740992
c,1,11,2,1000,y,3
"""


@pytest.mark.parametrize(
    ("condition", "pages"),
    [
        ('"Trial No" > 9', "bc"),
        ("trial_no between 9 and 10", "ab"),
        ("topic = '1.10'", "b"),
        ("topic like '1%' and trial_no >= 10", "b"),
        ("rt != 'TIMEOUT' and rt > 200", "c"),
        ("id = 9007199254740993", "a"),
        ("group is null", "b"),
        ("page != 'a' and rt > '200'", "c"),
        ("10 > trial_no or relevant * 2 < topic", "ab"),
        ("ends_with(topic::text, '0')", "b"),
        ("group is distinct from 'x'", "bc"),
        ("group in ('page', 'y')", "c"),
        ("row_number() over (partition by relevant) > 1", "c"),
    ],
)
def test_rows_compares_numbers_as_numbers_and_text_as_written(condition, pages):
    assert read(EVENTS, "page", rows=condition) == [(page,) for page in pages]


def test_a_text_that_is_compared_with_a_number_is_not_left_out_in_silence():
    message = refusal(EVENTS, rows="rt > 200")
    assert re.search(r's\.csv, line 2: .*"TIMEOUT" is not a number', message)
    assert read(EVENTS, "page", rows=f"rt > 200 {message.rpartition(': ')[2]}") == [("c",)]
    assert read(EVENTS.replace("TIMEOUT", "None"), "page", rows="rt > 200") == [("c",)]


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("page in (select page from read_csv('s.csv'))", "disabled"),
        ("stem(page, 'english') = 'a'", "stem"),
        ("true; copy (select 1) to 's.csv'", "Parser Error"),
        ("colour = 'x'", "on the columns: page, relevant, trial_no"),
        ("group = 'X'", "group holds: x, , y"),
    ],
)
def test_a_condition_that_cannot_work_is_refused(condition, cause, here):
    assert cause in refusal(EVENTS, rows=condition)
    assert (here / "s.csv").read_text() == EVENTS


def test_errors_name_the_line_of_the_file_after_all_four_options():
    records = [{"doc": "a", "grade": [1, 0], "n": 1}, {"doc": "", "grade": [0, 1], "n": 2}]
    files = {"log/p.jsonl": json_lines(records[:1]), "log/q.jsonl": json_lines(records)}
    options = {"rename": {"doc": "page"}, "unnest": ["grade"], "name_pattern": "{user}.jsonl"}
    message = refusal(files, source="log", rows="user = 'q' and n > 1", **options)
    assert re.match(r"log.q\.jsonl, line 2: it names no page", message)


def test_columns_are_renamed_by_position_and_may_swap_names():
    rename = {"1": "page", "2": "relevant"}
    table = "a,1\nb,0\nc,1\n"
    assert read(table, rename=rename, has_header=False, rows='"2" = 0') == [("b", False)]
    assert "--no-header" in refusal("page,relevant\na,1\n", rename=rename)
    swapped = read("relevant,page\na,1\n", rename={"page": "relevant", "relevant": "page"})
    assert swapped == [("a", True)]


def test_a_rename_overwrites_no_column():
    table, rename = "page,doc,relevant\n1,a,1\n", {"doc": "page"}
    rename |= renames(refusal(table, rename=rename))
    assert read(table, "page,other_page", rename=rename) == [("a", "1")]


@pytest.mark.parametrize("header", ["doc,topic", "page,theme"])
def test_files_that_spell_a_role_differently_are_joined_by_a_rename(header):
    files = {
        "log/1.csv": "page,topic,relevant\na,t,1\n",
        "log/2.csv": f"{header},relevant\nb,u,0\n",
    }
    rename = renames(refusal(files, source="log", rows="page is not null"))
    assert read(files, "page,topic", "log", rename=rename) == [("a", "t"), ("b", "u")]


def test_names_and_folders_give_columns_also_in_a_zip():
    files = {
        "old/m1_short.txt": "7 0 a 1\n",
        "new/m2_long.txt.gz": gzip.compress(b"7 0 a 0\n"),
        "notes.md": "Not a log.",
    }
    write("runs", files)
    for source in ("runs", "runs.zip"):
        options = {"name_pattern": "{Set Up}/{model}_{prompt}.txt"}
        found = read({"runs.zip": zipped(files)}, "set_up,model,prompt,relevant", source, **options)
        assert found == [("new", "m2", "long", False), ("old", "m1", "short", True)]
        assert any("notes.md" in note for note in read_study(source, "s", Options(**options))[1])


def test_beirs_splits_are_named_by_their_files():
    files = {"q/dev.tsv": "query-id\tcorpus-id\tscore\n7\ta\t1\n7\tb\t0\n"}
    found = read(files, "split,page", "q", name_pattern="{split}.tsv", rows="score > 0")
    assert found == [("dev", "a")]


@pytest.mark.parametrize(
    ("pattern", "model"), [("{model}_{prompt}.txt", "gpt"), ("*_{model}.txt", "basic")]
)
def test_a_name_that_fits_in_two_ways_is_refused(pattern, model):
    files = {"gpt_4o_basic.txt": "7 0 a 1\n"}
    [settled] = advised(refusal(files, name_pattern=pattern), "--name-pattern")
    assert read(files, "model", name_pattern=settled) == [(model,)]
    assert read(files, "model", name_pattern="{model}_{prompt:basic|long}.txt") == [("gpt_4o",)]


def test_no_judge_is_lost_for_a_name_that_does_not_fit():
    files = {"q/a_basic.txt": "7 0 a 1\n", "q/nist.txt": "7 0 a 0\n"}
    assert "nist.txt: its name does not fit" in refusal(
        files, source="q", name_pattern="{m}_{p}.txt"
    )
    assert read(files, "m", "q", name_pattern="{m}.txt") == [("a_basic",), ("nist",)]
    assert read(files, source="q", name_pattern="*_basic.txt") == [("a", True)]


@pytest.mark.parametrize("pattern", ["{a", "{}.csv", "{a}{a}", "{a:(}.csv"])
def test_a_malformed_pattern_is_refused(pattern):
    assert "Write it as in" in refusal("page,relevant\na,1\n", name_pattern=pattern)


def test_a_name_overwrites_no_column():
    table = "page,relevant,arm\na,1,x\n"
    rename = renames(refusal(table, name_pattern="{arm}.csv"))
    assert read(table, "arm,other_arm", name_pattern="{arm}.csv", rename=rename) == [("s", "x")]


def test_the_options_apply_to_a_logs_events():
    events = [("click", "a", 0), ("save", "a", 0), ("click", "b", 1), ("click", "c", 0)]
    files = {
        "log/p_new.jsonl": json_lines({"type": t, "doc": d, "practice": n} for t, d, n in events),
        "m.toml": 'participant="who"\npage="doc"\n[click]\ntype="click"\n[bookmark]\ntype="save"',
    }
    options = {"mapping": "m.toml", "name_pattern": "{who}_{arm}.jsonl", "rows": "practice = 0"}
    found = read(files, "participant,arm,page,relevant", "log", **options)
    assert found == [("p", "new", "a", True), ("p", "new", "c", False)]


@pytest.mark.parametrize("name", ["relctx.duckdb", "study.db"])
def test_a_warehouse_in_the_folder_is_passed_over_and_stays_locked(name):
    with duckdb.connect(name) as connection:
        connection.execute("create table t as select 1")
        assert read("page,relevant\na,1\n", source=".") == [("a", True)]
        assert name in refusal({}, source=name)
        code = f"import duckdb; duckdb.connect({name!r})"
        other = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
        assert "IOException" in other.stderr
