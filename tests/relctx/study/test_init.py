import os
import re
import tomllib
from pathlib import Path

import relctx
from saving import zipped
from study_files import table, without_writing
from support import write

LEVELS = ('"a ""b"', "c.d")
PEOPLE = "participant,level\n" + "".join(f"p{n},{LEVELS[n % 2]}\n" for n in range(8))


def drafted():
    return tomllib.loads(relctx.init_study().read_text("utf-8"))


@without_writing()
def test_init_writes_a_file_that_runs(cli):
    files = {f"saved/{n}.html": f"<p>{'word ' * n}" for n in range(40)}
    files |= {"ratings.csv": table(), "people.csv": PEOPLE, "notes.md": "Some notes."}
    files["scores.csv"] = "page,score\n" + "".join(f"{n}.html,{n % 7}\n" for n in range(40))
    files["runs.zip"] = zipped({"a.run": "1 Q0 a 1 1 x\n", "b.run": "1 Q0 a 1 1 y\n"})
    write(".", files)
    before = set(os.listdir())
    says = drafted()
    assert set(os.listdir()) - before == {"study.toml"}
    assert says["judgements"] == {
        "files": ["ratings.csv"],
        "relevant": ">=3",
        "join": ["people.csv"],
        "page_features": "scores.csv",
    }
    assert says["pages"] == {"paths": ["saved"]}
    assert says["explore"]["by"] == ["device", "rank", "level"]

    # The commented contexts and the hypothesis are right as they stand.
    start, mark, rest = Path("study.toml").read_text("utf-8").partition("# [contexts.")
    uncommented = re.sub(r"(?m)^# (?=\[|\w+ = )", "", mark + rest)
    assert list(tomllib.loads(uncommented)["contexts"]["level"]["groups"]) == ['a "b', "c.d"]
    Path("study.toml").write_text(start + uncommented, "utf-8")
    result = cli("run", "--jobs", 1)
    assert (result.code, "H1" in result.out) == (0, True)


def test_loose_pages_are_named_by_a_pattern_that_leaves_out_the_report():
    write(".", {"a.html": "<p>a", "b.html": "<p>b", "j.csv": "page,grade\na.html,good\nb.html,bad"})
    says = drafted()
    assert (says["pages"]["paths"], says["judgements"]["relevant"]) == (["*.html"], "good")
    for _ in range(2):
        relctx.run_study(jobs=1)
    assert len(relctx.query("from pages")) == 2


def test_init_overwrites_nothing(cli):
    write(".", {"study.csv": table(), "study.toml": "# Mine."})
    result = cli("init")
    assert (result.code, Path("study.toml").read_text()) == (2, "# Mine.")


def test_init_says_which_key_it_cannot_fill_in(cli):
    write(".", {"data": "".join(f"{n},{n % 3},{n % 2}\n" for n in range(30))})
    result = cli("init")
    assert (result.code, "needs an edit" in result.err, "`column" in result.err) == (0, True, True)
    assert tomllib.loads(Path("study.toml").read_text())["judgements"]["no_header"]


def test_a_folder_without_a_table_is_refused(cli):
    assert (cli("init").code, os.listdir()) == (2, [])
