"""Output files are replaced whole, and only if they are relctx's own."""

import errno
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from lxml import etree
from matplotlib.figure import Figure
from PIL import Image

import relctx
from relctx.experiments.compare import rank_diagram
from relctx.output.checksums import has_valid_checksum, with_checksum
from relctx.output.files import OutputFile, write_files
from reports import undrawn
from support import mentions, write


def import_study(folder, cut=20):
    lines = [f"p{n},{int(n // 2 < cut)},{'ab'[n % 2]},{n}" for n in range(80)]
    write(folder, {"s.csv": "\n".join(["page,grade,g,x", *lines])})
    relctx.import_judgements(Path(folder, "s.csv"), features="x", db=Path(folder, "relctx.duckdb"))


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysed")
    db = folder / "relctx.duckdb"
    import_study(folder)
    relctx.context_gains(db=db, folds=3, repeats=1, jobs=1)
    relctx.context_impact("g", db=db, permutations=1, jobs=1)
    relctx.write_report(folder / "report.html", db=db, tables=folder / "paper")
    return folder


@pytest.fixture
def reported(analysed, here):
    return shutil.copytree(analysed, here, dirs_exist_ok=True)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["report.html", "paper/all.tex", "paper/impact.csv"])
@undrawn()
def test_a_users_file_stops_the_report_unless_it_is_forced(reported, cli, name):
    write(".", {name: "mine"})
    before = snapshot()
    result = cli("report", "--tables", "paper", "--title", "New")
    assert (result.code, snapshot()) == (2, before)
    assert f"{Path(name)}: relctx did not write it" in result.err
    assert cli("report", "--tables", "paper", "--force").code == 0
    assert Path(name).read_bytes() != b"mine"


@undrawn()
def test_an_edit_is_never_lost(reported, cli):
    for name, old, new in (("report.html", b"Findings", b"Ours"), ("paper/impact.tex", b"G", b"g")):
        write(".", {name: Path(name).read_bytes().replace(old, new)})
    refusal = cli("report", "--tables", "paper").err
    assert ("report.html" in refusal, "impact.tex" in refusal) == (True, True)
    result = cli("report", "--tables", "paper", "--run", 1, "--force")
    assert mentions(result.err, "impact.tex", "outdated", "edited", "not deleted")
    assert [path.name for path in Path("paper").glob("impact*")] == ["impact.tex"]


@undrawn()
def test_outdated_files_go_and_users_files_stay(reported):
    Figure((3.4, 2.5)).savefig("paper/impact-s-mine.pdf")
    shutil.copy("paper/impact.tex", "paper/impact-2025.tex")
    import_study(".", cut=22)
    relctx.context_gains(folds=3, repeats=1, jobs=1)
    relctx.write_report(tables="paper")
    left = {path.name for path in Path("paper").glob("impact*")}
    assert left == {"impact-s-mine.pdf", "impact-2025.tex"}
    assert "80,80,,55" in Path("paper/groups.csv").read_text("utf-8")


def test_a_full_disk_changes_no_file(here):
    def fill(draft):
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    write(here, dict.fromkeys("abc", "earlier"))
    before = snapshot()
    contents = {"a": b"new", "b": None, "c": fill}
    files = [OutputFile(Path(name), each, lambda path: True) for name, each in contents.items()]
    with pytest.raises(relctx.InputError, match="c: No space left"):
        write_files(files, "")
    assert snapshot() == before


def test_links_permissions_and_long_names_are_kept(here):
    target = write(here, {"t" * 255: ""}) / ("t" * 255)
    target.chmod(0o640)
    Path("link").symlink_to(target)
    write_files([OutputFile(Path("link"), b"new", lambda path: False)], "")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o640)
    assert Path("link").is_symlink()


@pytest.mark.parametrize("kind", ["pdf", "png", "svg"])
def test_a_diagram_replaces_only_a_diagram(kind):
    rows = pd.DataFrame({"dataset": list("aabb"), "model": list("xyxy"), "measure": "accuracy"})
    rows = rows.assign(accuracy=[60, 70, 60, 70], verdict="tie")
    path = Path(f"ranks.{kind}")
    for _ in range(2):
        rank_diagram.draw_diagram(rows, path)
    if kind == "png":
        Image.open(io.BytesIO(path.read_bytes())).verify()
    elif kind == "svg":
        assert etree.parse(path).getroot().tag.endswith("svg")
    Figure((6, 4), dpi=200).savefig(path)
    with pytest.raises(relctx.InputError, match="relctx did not write it"):
        relctx.compare_models(["not", "read"], diagram=path)


def test_a_checksum_sees_an_edit_but_not_other_line_ends():
    page = with_checksum(b"<html>\n<p>1</html>", ".html")
    assert has_valid_checksum(page.replace(b"\n", b"\r\n"), ".html")
    assert not has_valid_checksum(page.replace(b"<p>1", b"<p>2"), ".html")


def test_an_export_deletes_the_file_of_a_view_that_is_gone(reported):
    with duckdb.connect("relctx.duckdb") as client:
        client.execute('create view "it\'s" as select 1')
    relctx.export_parquet("out")
    shutil.copy("out/runs.parquet", "out/kept.parquet")
    with duckdb.connect("relctx.duckdb") as client:
        client.execute('drop view "it\'s"')
    views = set(relctx.export_parquet("out")["view"])
    assert {path.stem for path in Path("out").iterdir()} == views | {"kept"}


def test_the_next_run_removes_the_drafts_of_a_killed_one_and_no_others(here):
    killed = """if True:
        import os, pathlib
        from relctx.output.files import OutputFile, write_files
        first = OutputFile(pathlib.Path("paper/gone.tex"), b"a", bool)
        write_files([first, OutputFile(pathlib.Path("b"), lambda draft: os._exit(9), bool)], "")
    """
    assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
    assert len(list(here.glob("paper/.*"))) == 1
    kept = {f".relctx-{os.getpid()}-0123456789ab.part", ".relctx-mine.part"}
    write(here / "paper", dict.fromkeys([*kept, ".relctx-0123456789ab.part"], "a"))
    write_files([OutputFile(here / "paper/new.tex", b"a", bool)], "")
    assert {file.name for file in here.glob("paper/*")} == {*kept, "new.tex"}
