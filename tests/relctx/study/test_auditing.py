"""From a folder of qrels files to a paper."""

import re
import shutil
import tomllib

import pandas as pd
import pytest

import relctx
from panels import draw, graded, store, write_runs
from reports import compiled, needs_latex, text_of, undrawn
from study_files import without_writing
from support import write

ITEMS = draw(topics=12, size=50)
JUDGES = {
    "nist": graded(ITEMS, "nist"),
    "gpt-3.5": graded(ITEMS, "gpt-3.5", noise=3)[20:],
    "a_&_b": graded(ITEMS, "a_&_b", shift=2 * ITEMS["words"]),
}


def write_qrels(folder, judges=JUDGES):
    files = {
        f"{name}.txt": "".join(f"{x.topic} 0 {x.page} {x.grade}\n" for x in labels.itertuples())
        for name, labels in judges.items()
    }
    write(folder, files)


def with_features(here):
    ITEMS[["page", "meaning", "clarity", "words"]].to_csv(here / "features.csv", index=False)
    file = here / "study.toml"
    file.write_text(
        file.read_text().replace("[judgements]", '[judgements]\npage_features = "features.csv"')
    )


@needs_latex
def test_a_folder_of_qrels_reaches_its_paper(here, cli):
    write_qrels(here / "qrels")
    write_runs(ITEMS, here / "runs")
    assert cli("init").code == 0
    with_features(here)
    printed = cli("run")
    assert ("agreed best with nist" in printed.out, "bias" in printed.out) == (True, True)

    paper = here / "paper"
    results = (paper / "results.tex").read_text()
    for kind in ("agreement", "confusion", "slopes", "systems"):
        assert results.count(f"{{judges-{kind}-") == 1
    assert str(here) not in (here / "report.html").read_text("utf-8")
    assert "--" not in results + (paper / "methods.tex").read_text()
    compiled(paper, "paper")

    tables = pd.concat(map(pd.read_csv, paper.glob("judge-*.csv")))
    known = {f"{value:.2f}" for value in tables.select_dtypes("number").abs().stack()}
    for section in ("judge-agreement", "judge-features", "judge-rankings"):
        text = text_of(here / "report.html", section)
        assert (intervals := re.findall(r"(\d\.\d\d), 95% CI \D?(\S+) to \D?([\d.]+)", text))
        assert {number for interval in intervals for number in interval} <= known


@without_writing()
def test_only_changed_runs_repeat_the_audit(here):
    write_qrels(here / "study")
    write_runs(ITEMS, here / "study/runs")
    relctx.run_study(relctx.init_study("study"))
    shutil.move(here / "study", here / "moved")

    def runs_after_running():
        relctx.run_study("moved")
        return len(relctx.query("from runs", db="moved/relctx.duckdb"))

    assert runs_after_running() == 1
    (here / "moved/runs/s0.txt").unlink()
    assert runs_after_running() == 2


def test_init_finds_queries_texts_and_runs_beside_loose_qrels(here):
    write_qrels(here)
    write(here, {"topics.tsv": "t0\tbone loss\n", "passages.tsv": "d0\tBones get thinner.\n"})
    write(here, {"bm25.run": "t0 Q0 d0 1 2.5 bm25\n"})
    says = tomllib.loads(relctx.init_study().read_text())
    assert says["judgements"]["files"] == sorted(f"{name}.txt" for name in JUDGES)
    assert (says["judgements"]["queries"], says["pages"]["paths"]) == (
        "topics.tsv",
        ["passages.tsv"],
    )
    assert (says["judges"]["reference"], says["judges"]["runs"]) == (
        {"judge": "nist"},
        ["bm25.run"],
    )


def test_init_does_not_guess_who_the_people_are(here, cli):
    write_qrels(here, {"first": JUDGES["nist"], "second": JUDGES["gpt-3.5"]})
    result = cli("init")
    assert ("needs an edit" in result.err, "reference" in result.err) == (True, True)


def test_qrels_of_different_topics_are_not_judges(here):
    write_qrels(here / "qrels", {"2019": JUDGES["nist"][:300], "2020": JUDGES["nist"][300:]})
    assert "[judges]" not in relctx.init_study().read_text()


@pytest.mark.parametrize(
    ("line", "facts"),
    [
        ('reference = { judge = "nits" }', ["nits", "nist"]),
        ('reference = { jugde = "nist" }', ["jugde", "judge"]),
        ('by = "jduge"', ["jduge", "judge"]),
        ('runs = "rusn"', ["rusn", "runs"]),
        ('measure = "ndcg10"', ["ndcg10", "nDCG@10"]),
    ],
)
def test_a_mistake_is_named_before_any_work(here, cli, line, facts):
    write_qrels(here / "qrels")
    (here / "runs").mkdir()
    start = '[judgements]\nfiles = "qrels"\nname_pattern = "{judge}.txt"\nrelevant = ">=2"\n'
    reference = "" if "reference" in line else 'reference = { judge = "nist" }'
    write(here, {"study.toml": f"{start}[judges]\n{line}\n{reference}"})
    result = cli("run")
    assert result.code == 2
    assert all(fact in result.err for fact in ["line 6", *facts]), result.err
    assert not list(here.glob("*.duckdb"))


@undrawn()
def test_a_report_without_a_study_file_keeps_checks_and_drops_outdated_audits(here):
    constant = JUDGES["nist"].assign(judge="flat", grade=0)
    people = [JUDGES["nist"], graded(ITEMS, "second")]
    models = [JUDGES["gpt-3.5"], constant]
    labels = [*(x.assign(kind="human") for x in people), *(x.assign(kind="model") for x in models)]
    store(*labels, items=ITEMS)
    runs = write_runs(ITEMS, here / "runs")
    relctx.audit_judges("kind=human", runs=runs)
    relctx.audit_judges("kind=human", runs=runs, measure="P(rel=2)@5")
    relctx.audit_judges("judge=nist")
    relctx.write_report()
    agreement = text_of("report.html", "judge-agreement")
    assert ("ceiling" in agreement, "constant" in agreement) == (True, True)
    assert "bias" not in text_of("report.html", "judge-features").lower()
    checks = text_of("report.html", "checks")
    assert ("P(rel=2)@5" in checks, "“nist” as the reference" in checks) == (True, True)

    store(*labels[:3], labels[3].assign(grade=1), items=ITEMS)
    with pytest.raises(relctx.InputError, match=r"relctx judges .*--reference kind=human --runs"):
        relctx.write_report()
