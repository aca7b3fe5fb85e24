"""What a run finds, and what a later one repeats."""

import hashlib
import json
import os
import shutil
import sys
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

import relctx
from relctx.ingest.page_writer import PageWriter
from relctx.study import running, steps, storing
from relctx_warehouse import connection
from reports import undrawn
from study_files import FILE, PAGES, edit, outputs, stored_runs, without_writing, write_study
from support import rows, write

FIRST_HYPOTHESIS = FILE.partition('[[hypothesis]]\nname = "H2"')[0]
WITH_PAGES = """\
judgements = { files = "study.csv", relevant = ">=3" }
exclude = { when = "task = 'practice'", reason = "the task was for practice" }
hypothesis = [{ name = "H1", by = "device" }, { name = "H2", features = "text", resamples = 99 }]
[pages]
paths = "pages"
"""


def run(path="."):
    return relctx.run_study(path, jobs=1)


def as_if_new(folder):
    """The outputs for a copy of the study's inputs, in a folder that has never been run."""
    made = shutil.ignore_patterns("*.duckdb*", "report.html", "paper", ".*")
    run(shutil.copytree(".", folder, ignore=made))
    return outputs(folder)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("first"), FILE + PAGES)
    return folder, relctx.run_study(folder, db=folder / "relctx.duckdb", jobs=1)


@pytest.fixture
def first(first_run, here):
    """The findings of a run of four analyses, after all of its files are copied here."""
    folder, findings = first_run
    shutil.copytree(folder, here, dirs_exist_ok=True)
    return findings


def test_the_file_gives_what_the_commands_give(first, cli):
    result = cli("run", "--format", "json")
    found = {row["name"]: row for row in json.loads(result.out)}
    assert [(row["kind"], row["context"], row["question"]) for row in found.values()] == [
        ("hypothesis", "device", "rate"),
        ("hypothesis", "rank", "trend"),
        ("check", "device", "rate"),
        ("exploratory", "half", "rate"),
        ("exploratory", "half", "preference"),
    ]
    # The exclusion is NULL for the 160 judgements without a task, and they stay.
    assert {row["judgements"] for row in found.values()} == {160}
    for name, options in {"H1": {}, "Lower threshold": {"relevant": ">=2"}}.items():
        summary = relctx.context_effects("device", where="task is null", resamples=99, **options)
        [p_value] = summary.query("question == 'rate'")["p_value"]
        assert found[name]["p_value"] == pytest.approx(p_value)
    assert found["H1"]["p_adjusted"] == pytest.approx(2 * found["H1"]["p_value"])

    methods = Path("paper/methods.tex").read_text("utf-8")
    checksum = hashlib.sha256((FILE + PAGES).encode()).hexdigest()
    assert checksum in methods.replace(r"\allowbreak{}", "")
    assert "the task was for practice" in methods
    assert len(cli("run").out.splitlines()) <= 24


@undrawn()
def test_a_second_run_repeats_only_what_changed(first, monkeypatch):
    written = outputs()
    assert stored_runs() == 4
    for name in ("store_study", "extract_pages"):
        monkeypatch.setattr(storing, name, None)

    os.utime("study.csv", (0, 0))
    assert run().equals(first)
    assert (stored_runs(), outputs()) == (4, written)

    edit("study.toml", "on a phone", "on a small screen")
    edit("study.toml", "[explore]", '[contexts.unused]\nderive = "rank % 2"\n[explore]')
    assert "on a small screen" in run()["sentence"][0]
    assert (stored_runs(), b"on a small screen" in outputs()["results.tex"]) == (4, True)

    edit("study.toml", 'question = "trend"', 'question = "trend"\noutcome = "grade"')
    with without_writing():
        run()
    assert stored_runs() == 5


def test_changed_data_is_noticed_by_its_content(tmp_path_factory):
    write_study(text=WITH_PAGES)
    times = os.stat("study.csv")
    with without_writing():
        first = run()
        edit("study.csv", ",3\n", ",1\n")
        os.utime("study.csv", ns=(times.st_atime_ns, times.st_mtime_ns))
        assert run()["p_value"][0] != first["p_value"][0]

    Path("pages/1.html").unlink()
    edit("pages/2.html", "word", "<hr>")
    assert run().set_index("name")["judgements"]["H2"] == 156
    assert outputs() == as_if_new(tmp_path_factory.mktemp("other") / "copy")


def test_data_changed_by_hand_during_the_analyses_stops_the_run(monkeypatch):
    def analyse_and_import(**arguments):
        relctx.context_effects(**arguments)
        relctx.import_judgements("study.csv", relevant=">=2")

    write_study(text=FIRST_HYPOTHESIS)
    monkeypatch.setattr(steps, "context_effects", analyse_and_import)
    with pytest.raises(relctx.InputError, match="another command"):
        run()


def test_a_warehouse_that_cannot_be_written_stops_the_run_after_one_analysis(
    first, here, cli, monkeypatch
):
    notebook = "import duckdb; held = duckdb.connect('relctx.duckdb', True); print(); input()"
    edit("study.toml", "[judgements]", "seed = 2\n[judgements]")
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0)
    with Popen([sys.executable, "-uc", notebook], stdin=PIPE, stdout=PIPE) as process:
        process.stdout.readline()
        result = cli("run", "--jobs", 1)
        process.communicate(b"\n")
    assert ("4 to run" in result.err, "close its connection" in result.err) == (True, True)
    assert (result.code, len(list(here.glob("relctx.duckdb.run-*")))) == (2, 1)


@without_writing()
def test_pages_and_studies_that_the_file_drops_leave_the_warehouse():
    text = 'judgements = { files = "study.csv", relevant = 4 }\n[pages]\npaths = "pages"\n'
    write_study(text=text + 'urls = "urls.csv"')
    write(".", {"urls.csv": "file,url\n1.html,http://a.example/\n"})
    run()
    assert rows(relctx.query("select count(*), count(url) from pages")) == [(40, 1)]
    write(".", {"study.toml": text})
    run()
    assert rows(relctx.query("select count(*), count(url) from pages")) == [(40, 0)]
    write(".", {"study.toml": 'judgements = { files = "study.csv", relevant = 4, study = "b" }'})
    run()
    assert rows(
        relctx.query("select distinct study, (select count(*) from pages) from judgements")
    ) == [("b", 0)]


def test_nothing_done_by_hand_reaches_the_paper(first, cli):
    written = outputs()
    assert cli("effects", "--by", "device", "--relevant", ">=4", "--resamples", 99).code == 0
    shutil.rmtree("paper")
    run()
    assert (outputs(), stored_runs()) == (written, 5)

    write(".", {"more/1.html": "<p>A page of the same name"})
    relctx.extract_pages("more", jobs=1)
    relctx.import_judgements("study.csv", relevant=">=2")
    result = cli("run", "--jobs", 1)
    assert ("study.toml.duckdb" in result.err, outputs()) == (True, written)
    assert (len(relctx.query("from pages")), stored_runs()) == (41, 5)
    relctx.import_judgements("study.csv", relevant=">=2", db="study.toml.duckdb")
    result = cli("run")
    assert (result.code, "changed by hand" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("owner", "name", "calls"),
    [(PageWriter, "finish", 0), (storing, "store_study", 0), (steps, "context_effects", 1)],
)
@without_writing()
def test_an_interrupted_run_resumes(owner, name, calls, monkeypatch, cli):
    write_study(text=WITH_PAGES)
    allowed = [getattr(owner, name)] * calls

    def interrupt(*arguments, **options):
        if not allowed:
            raise KeyboardInterrupt
        return allowed.pop()(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(owner, name, interrupt)
        run()
    result = cli("run", "--jobs", 1)
    assert f"{2 - calls} to run, {calls} unchanged" in result.err
    assert "40 extracted" not in result.err
    assert (stored_runs(), len(relctx.query("from judgements where page_id > 0"))) == (2, 176)


@without_writing()
def test_a_study_leaves_the_warehouse_of_another_folders_file_alone(monkeypatch):
    monkeypatch.setenv("RELCTX_DB", "shared.duckdb")
    for name in "ab":
        text = f'judgements = {{ files = "study.csv", relevant = 4, study = "{name}" }}'
        run(write_study(name, text))
    assert rows(relctx.query("select distinct study from judgements")) == [("a",)]


@without_writing()
def test_paths_are_relative_to_the_file_and_a_moved_study_is_not_redone():
    write_study("first", WITH_PAGES)
    findings = run("first/study.toml")
    os.rename("first", "second")
    assert (run("second").equals(findings), os.listdir()) == (True, ["second"])
    assert stored_runs("second/relctx.duckdb") == 2


@without_writing()
def test_a_check_can_keep_the_excluded_and_a_condition_adds_to_the_exclusions():
    checks = """
        [[check]]
        name = "All"
        of = "H1"
        keep_excluded = true
        [[check]]
        name = "Top"
        of = "H1"
        where = "half = 'top' -- A comment."
        subset = "the top ranks"
        [[check]]
        name = "Another half"
        of = "H1"
        where = "half = 'top'"
        derive = { half = "if(rank = 1, 'top', 'bottom')" }
    """
    write_study(text=FIRST_HYPOTHESIS + checks)
    counts = run().set_index("name")["judgements"]
    assert counts["Another half"] == sum(n // 3 % 4 == 0 for n in range(160))
    assert (counts["All"], counts["Top"]) == (176, sum(n // 3 % 4 < 2 for n in range(160)))


@without_writing()
def test_each_of_two_studies_gets_its_own_tests():
    text = """
        judgements = [
            { files = "study.csv", relevant = ">=3" },
            { files = "study.csv", relevant = ">=3", study = "b", rename = { rank = "place" } },
        ]
        exclude = { when = "place = 1", reason = "it came first" }
        hypothesis = { name = "H", by = "device", study = "b" }
        explore = { by = "rank" }
    """
    write_study(text=text)
    assert rows(run()[["context", "question", "judgements"]]) == [
        ("device", "rate", sum(n // 3 % 4 > 0 for n in range(176))),
        ("rank", "rate", 176),
        ("rank", "trend", 176),
    ]


@without_writing()
def test_the_ranges_of_a_cut_are_those_that_the_exclusions_leave():
    text = """
        judgements = { files = "study.csv", relevant = ">=3" }
        exclude = { when = "rank > 2", reason = "it was not seen" }
        contexts."rank:2".groups = { 1 = "at the top", 2 = "below it" }
        hypothesis = { name = "H", by = "rank:2" }
    """
    write_study(text=text)
    assert "at the top" in run()["sentence"][0]


def test_the_methods_say_what_became_of_a_logs_events():
    events = ["user,session,page,event"]
    for n in range(40):
        kinds = ["click", "click", "scroll", "save"][: 3 + n % 2]
        events += (f"u{n // 10},s{n // 10},d{n},{kind}" for kind in kinds)
    mapping = 'participant = "user"\npage = "page"\nclick.event = "click"\nbookmark.event = "save"'
    text = 'judgements = { files = "log.csv", mapping = "log.toml" }'
    write(".", {"log.csv": "\n".join(events), "log.toml": mapping, "study.toml": text})
    results = running.study_results(".", db=None, force=False, workers=running.Workers(1))
    log = results.description.accounts[0].log
    assert (log.events, [each.count for each in log.dropped]) == (140, [40, 40])
    assert "140" in Path("paper/methods.tex").read_text("utf-8")


@pytest.mark.parametrize("unjudged", ['"1, 2"', "[1, 2]"])
@without_writing()
def test_values_may_be_listed_as_on_the_command_line(unjudged):
    write_study(text=f'[judgements]\nfiles = "study.csv"\nrelevant = 4\nunjudged = {unjudged}')
    run()
    assert rows(relctx.query("select distinct grade from judgements order by 1")) == [
        ("3",),
        ("4",),
    ]
