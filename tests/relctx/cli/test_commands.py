import csv
import io
import json
import os
import shutil
import subprocess
import sys

import pytest

from support import mentions, write


@pytest.fixture
def copied_study(small_project, here):
    """For a command that reads no page, and so does not need the pages' new paths."""
    for name in ("relctx.duckdb", "study.csv"):
        shutil.copy(small_project / name, here)
    (here / "pages").mkdir()


def test_extract_and_import_print_their_totals(small_study, cli):
    [summary] = cli("extract", "pages").err.splitlines()
    assert mentions(summary, "60 extracted", " 0 unchanged", " 0 not read")
    assert "132 rows = 132 judgements" in cli("import", "study.csv").err


def test_the_contexts_table(stored_study, cli):
    result = cli("contexts", "--by", "phase", "--by", "colour,phase", "--repeats", 2, "--jobs", 1)
    assert result.code == 0
    assert mentions(result.err.splitlines()[-1], "run 1 ", "relctx.duckdb")
    lines = result.out.splitlines()
    assert max(map(len, lines)) <= 100
    header = lines[2].split()
    rows = {line.split()[0]: dict(zip(header, line.split(), strict=False)) for line in lines[3:11]}
    assert (rows["early"]["docs"], rows["early"]["layout"]) == ("60", "+50.0*")
    assert "*" not in rows["late"]["text"]
    assert header[-1] == "combined"
    prose = " ".join(result.out.split())
    assert (rows["few"]["docs"], rows["few"]["text"]) == ("12", "-")
    assert mentions(prose, "phase = few: 0 relevant", " 12 non-relevant", "needs 10 ")
    assert "phase = early layout +50.0 (+50.0 to +50.0) tag_hr" in prose


@pytest.mark.parametrize(
    "command",
    [
        ["status"],
        ["groups", "--by", "phase"],
        ["contexts", "--by", "phase", "--repeats", 1],
        ["impact", "--by", "phase", "--permutations", 2],
        ["score", "--repeats", 1],
        ["features"],
        ["sql", "from features"],
    ],
    ids=lambda command: command[0],
)
def test_every_format_gives_the_same_rows(stored_study, cli, command):
    out = {form: cli(*command, "--format", form).out for form in ("csv", "json", "latex")}
    records = json.loads(out["json"], parse_constant=pytest.fail)
    spelled = {None: "", True: "true", False: "false"}
    assert list(csv.DictReader(io.StringIO(out["csv"]))) == [
        {k: spelled[v] if v is None or isinstance(v, bool) else str(v) for k, v in record.items()}
        for record in records
    ]
    assert out["latex"].count("\\\\\n") == 1 + len(records)


@pytest.mark.parametrize("command", ["status", "groups", "features"])
def test_tables_fit_in_100_columns(stored_study, cli, command):
    lines = [line for line in cli(command).out.splitlines() if os.getcwd() not in line]
    assert 0 < max(map(len, lines)) <= 100


def test_sql_prints_aligned_rows(copied_study, cli):
    sql = "select name, sum(tag_hr) as rules, url from features group by all order by 2 desc, 1"
    sql += " limit 2"
    assert cli("sql", sql).out == "name     rules  url\n11.html      7\n17.html      7\n"
    assert cli("sql", sql, "--format", "csv").out == "name,rules,url\n11.html,7,\n17.html,7,\n"


def test_users_text_stays_text(here, cli):
    write(here, {"s.csv": "page,grade,g\na,1,[bold]a_b & 5%\x1b[2J\n"})
    cli("import", "s.csv")
    assert "[bold]a_b & 5%\\x1b[2J" in cli("groups", "--by", "g").out
    assert r"{[}bold]a\_b \& 5\%" in cli("groups", "--by", "g", "--format", "latex").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["contexts", "--by", "fase"], 'mean "phase"?\nstudy has: phase, colour.\nGive --by'),
        (["groups", "--by", "search_stage"], "derived where the table has a column named time"),
        (["groups", "--study", "x"], "Give --study one of: study."),
        (["contexts", "--folds", 1], "--folds is 1.\nGive a whole number of 2 or more"),
        (["contexts", "--fold-by", "site"], "Give one of: auto, content, host"),
        (["contexts", "--fold-by", "host"], "no judged page has a URL"),
        (["impact"], "Give --by CONTEXT"),
        (["impact", "--by", "phase", "--permutations", 0], "--permutations is 0"),
        (["score", "--by", "phase"], "Give --group one of: early; few; late"),
        (["score", "--group", "early"], "Give its context in --by"),
        (["score", "--by", "phase", "--group", "few"], "cannot be modelled.\n0 relevant"),
        (["score", "--category", "looks"], "Give one of: text, visual"),
        (["score", "--weight", 2], "together with --rerank"),
        (["score", "--rerank", "study.csv"], "line 1: it has 1 fields, not 6"),
        (["report"], "No analysis is stored"),
        (["report", "-o", "study.csv"], "ends in .html"),
        (["report", "--run", 7], "no run 7"),
        (["contexts", "--seed", -1], "--seed is -1"),
        (["extract", "pages", "--jobs", 0], "--jobs is 0"),
        (["extract", "nowhere"], "nowhere: no such file or folder"),
        (["import", "nowhere.csv"], "nowhere.csv: No such file"),
        (["import", "study.csv", "--column", "relevance=x"], "one of: page, relevant"),
        (["import", "study.csv", "--column", "x"], "Write ROLE=NAME"),
        (["import", "study.csv", "--date-order", "ymd"], "Give one of: dmy, mdy"),
        (["sql", "select nope from features"], '"describe features"'),
        (["status", "--db", "none.duckdb"], "no warehouse here.\nRun `relctx extract FOLDER`"),
    ],
)
def test_bad_input_exits_with_2_and_says_what_to_do(copied_study, cli, arguments, message):
    result = cli(*arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_half_filled_warehouse_says_what_is_missing(small_study, cli):
    cli("extract", "pages", "--db", "a")
    assert "Add some with `relctx import FILE`" in cli("contexts", "--db", "a").err
    cli("import", "study.csv", "--db", "b")
    assert "Add them with `relctx extract FOLDER`" in cli("contexts", "--db", "b").err
    cli("import", write(small_study, {"cut.csv": "page,grade\n1.ht,1"}) / "cut.csv", "--db", "a")
    assert "name: 1.ht\nThe pages are named: 0.html" in cli("contexts", "--db", "a").err


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"numpy", "pandas", "duckdb"}), (["sql", "select 1"], {"numba", "sklearn"})],
)
def test_light_commands_load_no_heavy_libraries(copied_study, arguments, unwanted):
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from relctx.cli.app import main; main()"
    )
    result = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, check=True
    )
    loaded = set(result.stderr.decode().split())
    assert "typer" in loaded
    assert not loaded & unwanted
