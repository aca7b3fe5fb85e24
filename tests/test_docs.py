import re
import shlex
import shutil
from contextlib import closing

import pytest
from pypdfium2 import PdfDocument
from typer.main import get_command

import relctx
from relctx.cli.app import app_for
from relctx.model_names import MODELS
from reports import compiled, needs_latex, text_of
from study_files import without_writing
from support import PROJECT, blocks, shared, write

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
PROGRAM = get_command(app_for([]))
COMMANDS = PROGRAM.commands


def page(name):
    return (PROJECT / name).read_text("utf-8")


def run(cli, scripts):
    """Run the commands of some blocks of the manual, and return the lines that they print.

    No result depends on `--jobs`, and further processes would only take time to start.
    """
    printed = []
    for command in "".join(scripts).replace("\\\n", " ").splitlines():
        _, name, *arguments = shlex.split(command)
        has_jobs = any("--jobs" in option.opts for option in COMMANDS[name].params)
        result = cli(name, *(["--jobs", 1] if has_jobs else []), *arguments)
        assert result.code == 0, result.err
        printed += result.out.splitlines()
    return printed


def test_the_feature_reference_is_the_catalogue():
    listed = re.findall(r"^\| `(\w+)` \| (.*?) \|", page("docs/features.md"), re.MULTILINE)
    catalogue = relctx.feature_catalogue(all_features=True)
    assert listed == list(zip(catalogue["name"], catalogue["description"], strict=True))


def test_every_command_option_and_function_is_documented():
    parameters = (p for c in (PROGRAM, *COMMANDS.values()) for p in c.params)
    options = {o for p in parameters for o in p.opts if o.startswith("--")}
    manual = page("docs/commands.md")
    assert set(re.findall(r"`relctx (\w+)", manual)) == set(COMMANDS)
    assert set(re.findall(r"`(--[\w-]+)", manual)) == options
    assert [
        name for name in relctx.__all__ if callable(getattr(relctx, name)) and name not in manual
    ] == []


@pytest.mark.parametrize("path", [*PAGES, PROJECT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", path.read_text("utf-8")):
        if target.endswith(".png"):
            assert (path.parent / target).is_file()
            continue
        headings = re.findall(r"^#+ (.*)", (path.parent / target).read_text("utf-8"), re.MULTILINE)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_python_and_sql_examples_run(small_study, capsys):
    names = {}
    for code in blocks("docs/python.md", "python"):
        exec(code, names)
    assert re.search(r"early +layout +50\.0", capsys.readouterr().out)
    assert (small_study / "report.html").exists()
    for sql in blocks("docs/sql.md", "sql"):
        assert len(relctx.query(sql, db="study.duckdb")) > 0, sql
    exec(blocks("docs/models.md", "python")[0], {})
    p_value, rule, *_ = capsys.readouterr().out.splitlines()
    assert (0 < float(p_value) <= 1, rule.startswith("if petal")) == (True, True)


@needs_latex
def test_the_tutorial_takes_a_real_log_to_a_pdf(here, cli):
    shutil.copy(shared("data/logs/thuir-news/logs.csv"), here)
    assert "needs an edit" in cli("init").err
    write(here, {"study.toml": "\n".join(blocks("docs/tutorial.md", "toml"))})
    printed = run(cli, blocks("docs/tutorial.md", "sh")[:-1])
    quoted = "".join(blocks("docs/tutorial.md", "text")).splitlines()
    assert [line for line in quoted if line not in printed] == []
    power = {int(line.split()[0]): float(line.split()[2]) for line in printed[-3:]}
    assert power[24] < 0.8 < power[48]

    *_, log = (compiled(here / "paper", "paper") for _ in range(2))
    assert "undefined" not in log
    with closing(PdfDocument(here / "paper/paper.pdf")) as pdf:
        text = " ".join(
            word for each in pdf for word in each.get_textpage().get_text_range().split()
        )
    for fact in ("4,809 ratings", "230 news items", "32 readers", "Lower threshold"):
        assert fact in text


@without_writing()
def test_the_short_study_file_runs(small_study):
    write(small_study, {"study.toml": blocks("docs/study-file.md", "toml")[0]})
    first = relctx.run_study(jobs=1).iloc[0]
    assert (first["name"], first["significant"], first["judgements"]) == ("H1", True, 120)


def test_the_tutorial_with_saved_pages_runs(small_study, cli):
    assert (small_study / "study.csv").read_text().startswith(blocks("docs/tutorial.md", "csv")[0])
    script = blocks("docs/tutorial.md", "sh")[-1]
    run(cli, [script.replace("relctx impact", "relctx impact --permutations 19")])
    explored = text_of(small_study / "report.html", "exploratory")
    assert ("“early”" in explored, "colour" in explored) == (True, True)
    assert (small_study / "parquet" / "context_impact.parquet").exists()


def test_every_model_and_page_is_listed():
    assert [name for name in MODELS if f"`{name}`" not in page("docs/models.md")] == []
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in page("README.md")] == []


def test_the_pathak_example_prints_what_the_manual_quotes(here, cli):
    shutil.copy(shared("data/logs/pathak/document_annotation.csv"), here)
    printed = run(cli, blocks("docs/examples.md", "sh")[-1:])
    quoted = blocks("docs/examples.md", "text")[-1].splitlines()
    assert [line for line in quoted if line not in printed] == []


def test_the_readme_table_gives_search_stages(here):
    relctx.import_judgements(write(here, {"j.csv": blocks("README.md", "csv")[0]}) / "j.csv")
    assert list(relctx.context_groups("search_stage")["group"]) == ["all", "stage-1", "stage-3"]
