"""The summary, the corrections, the checks and the methods, on synthetic studies."""

import re
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from lxml import html
from scipy.stats import false_discovery_control

import relctx
from relctx.evaluation.significance import holm
from reports import compiled, compiled_in_article, needs_latex, table, text_of, undrawn
from support import write
from warehouses import once


def study(size=480):
    """Twelve people grade pages from 1 to 5. Only those at a desk care how long they read."""
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"page": range(size), "participant": np.arange(size) % 12})
    for name, values in {"device": ["desk", "phone"], "a": [*"xy"], "b": [*"uv"]}.items():
        rows[name] = rng.choice(values, size)
    rows["dwell"], rows["noise"] = rng.normal(size=(2, size)).round(3)
    liking = 2 * rows["dwell"] * (rows["device"] == "desk") + rng.normal(size=size)
    rows["grade"] = (3 + liking).round().clip(1, 5).astype(int)
    return rows


def import_study(size=480):
    study(size).to_csv("s.csv", index=False)
    relctx.import_judgements("s.csv", relevant=">=4", features=["dwell", "noise"])


store = once(import_study)


@undrawn()
def test_separate_runs_give_the_tables_of_one_run():
    store()
    for by in (["device", "a"], "b"):
        relctx.context_effects(by, resamples=999)
    relctx.write_report(tables="paper")
    together = relctx.context_effects(["device", "a", "b"], resamples=999)
    slopes = relctx.query("from effect_slopes where run_id = 3 and differs")
    assert list(table("effects")["p_adjusted"]) == pytest.approx(list(together["p_adjusted"]))
    shown = table("effect-slopes").query("context == 'device'")
    assert sorted(shown["p_differs"]) == pytest.approx(sorted(slopes["p_differs"]))
    smallest = together.query("question == 'preference'")["p_value"].min()
    assert shown["p_differs"].min() == pytest.approx(3 * smallest)


@undrawn()
def test_a_result_can_fall_to_the_correction_over_other_runs():
    store()
    runs = [relctx.context_effects(by, resamples=19) for by in ("device", "a")]
    assert runs[0].query("question == 'preference'")["significant"].item()
    summary = text_of(relctx.write_report(), "findings")
    assert ("between dwell and" in summary, "slopes (p = 0.10)" in summary) == (False, True)
    assert "link between dwell and relevance depended" in text_of(
        relctx.write_report(runs=1), "findings"
    )


@undrawn()
def test_gains_and_impact_are_corrected_over_all_runs(shuffles_as_asked):
    import_study(160)
    for by in ("device", "a"):
        relctx.context_gains(by, folds=3, repeats=1, jobs=1)
        relctx.context_impact(by, permutations=3, jobs=1)
    relctx.write_report(tables="paper")
    gains, impact = table("held-out-gains"), table("impact")
    assert list(gains["q_value"]) == pytest.approx(false_discovery_control(gains["p_value"]))
    assert list(impact["p_adjusted"]) == pytest.approx(holm(impact["p_value"]))
    assert impact["p_adjusted"].min() > impact["p_value"].min()


@undrawn()
def test_a_check_stands_beside_the_main_result():
    store()
    relctx.context_effects("device", resamples=199)
    relctx.context_effects("device", resamples=199, features="noise")
    page = relctx.write_report(tables="paper")
    assert "dwell and relevance depended on device (p = 0.005; 480 judgements across 12" in text_of(
        page, "findings"
    )
    assert "A check with the features limited to noise does not confirm" in text_of(
        page, "findings"
    )
    assert "device: preference" in text_of(page, "checks").partition("No longer significant")[2]
    check = table("checks").set_index("subject").loc["device: preference"]
    assert (check["main_p_adjusted"], check["verdict"]) == (0.005, "lost")
    assert "As a check, we repeated the effects" in text_of(page, "methods")


@undrawn()
def test_a_check_of_gains_pairs_the_groups_however_they_were_crossed():
    store()
    relctx.context_gains("device,a", folds=3, repeats=1, jobs=1)
    relctx.context_gains("a,device", folds=3, repeats=1, jobs=1, relevant=">=3")
    relctx.write_report(tables="paper")
    checks = table("checks")
    assert (len(checks), set(checks["check"])) == (5, {"a grade of 3, 4 or 5 counted as relevant"})
    assert list(checks["main_size"]) == list(checks["check_size"])


@undrawn()
def test_results_on_different_judgements_are_told_apart():
    store()
    relctx.context_effects("device", resamples=19)
    relctx.context_gains(folds=3, repeats=1, jobs=1, where="participant < 6")
    page = relctx.write_report()
    assert "Other data lies behind the gains (whole study): 240 judg" in text_of(page, "findings")
    assert "The condition left out 240 of 480 judgements" in text_of(page, "data")


@needs_latex
@undrawn()
def test_the_methods_and_tables_go_into_an_article(here):
    store()
    choices = {"where": "participant > 1 and a not like '%_#'", "derive": "place=upper(device)"}
    relctx.context_effects("place", resamples=99, **choices)
    relctx.context_gains("place", folds=3, repeats=1, jobs=1, **choices)
    relctx.write_report(tables="paper")
    methods = " ".join((here / "paper/methods.tex").read_text("utf-8").split())
    rate = 100 * (study().query("participant > 1")["grade"] >= 4).mean()
    facts = [
        "400 judgements of 400 pages by 10 participants",
        r"not like '\%\_\#'” were kept. The condition left out 80 of 480",
        rf"grade of 4 or 5 ({rate:.1f}\% of the",
        "place was derived as “upper(device)”",
        "features of each judgement, we used dwell and noise",
        f"numpy {np.__version__}",
    ]
    assert [fact for fact in facts if fact not in methods] == []

    paper, whole = here / "paper", ("all", "paper", "results", "references")
    inputs = [
        rf"\input{{{path.stem}}}\par" for path in paper.glob("*.tex") if path.stem not in whole
    ]
    body = "\n".join([r"\sloppy", *inputs, r"\bibliographystyle{plain}\bibliography{relctx}"])
    assert "Overfull" not in compiled_in_article(paper, body)
    bibtex = subprocess.run(["bibtex", "article"], cwd=paper, capture_output=True, text=True)
    assert (bibtex.returncode, "Warning" in bibtex.stdout) == (0, False)
    assert (paper / "article.bbl").read_text().count(r"\bibitem") == len(
        set(re.findall(r"cite\{(.*?)\}", methods))
    )


@needs_latex
def test_1500_groups_compile(here):
    rows = pd.DataFrame({"page": range(3000), "g": np.arange(3000) // 2, "grade": [0, 1] * 1500})
    rows.to_csv("s.csv", index=False)
    relctx.import_judgements("s.csv")
    relctx.context_effects("g")
    summary = text_of(relctx.write_report(tables="paper"), "findings")
    assert "shows 12 of 1,500 groups" in summary
    assert "Overfull" not in compiled(here / "paper", "all")


@pytest.mark.parametrize("is_zipped", [False, True])
@undrawn()
def test_example_pages_have_titles_values_and_only_links_to_the_web(here, is_zipped):
    title = "&lt;b&gt;Café {} \\input"
    pages = {f"{n}.html": f"<title>{title.format(n)}</title>" + "<hr>" * n for n in range(60)}
    write(here / "pages", pages)
    if is_zipped:
        with zipfile.ZipFile("pages.zip", "w") as archive:
            for name, content in pages.items():
                archive.writestr(name, content)
    rows = pd.DataFrame({"file": list(pages), "grade": np.arange(60) // 30})
    rows.loc[25:35, "grade"] = np.arange(11) % 2
    rows["url"] = [f'https://site{n % 20}.example/{n}"x' for n in range(60)]
    rows.loc[59, "url"] = "javascript://site19.example/%0aalert(1)"
    rows.to_csv("s.csv", index=False)
    relctx.extract_pages("pages.zip" if is_zipped else "pages", urls="s.csv", jobs=1)
    relctx.import_judgements("s.csv")
    relctx.context_effects(features="tag_hr", resamples=99)

    page = relctx.write_report()
    examples = html.parse(page).getroot().get_element_by_id("examples")
    cells = [[cell.text_content() for cell in row] for row in examples.xpath(".//tbody/tr")]
    assert [row[1] for row in cells] == ["59", "58", "57", "0", "1", "2"]
    assert cells[0] == [r"<b>Café 59 \input", "59", "1 of 1"]
    assert examples.xpath(".//a/@href")[0] == "https://site18.example/58%22x"
    assert "the number of horizontal rules" in text_of(page, "findings")

    shutil.rmtree("pages")
    write(here, {"pages.zip": "damaged"})
    assert "59.html 59 1 of 1" in text_of(relctx.write_report(), "examples")


@pytest.mark.parametrize("is_nominal", [False, True])
@undrawn()
def test_the_examples_csv_holds_unrounded_numbers(is_nominal):
    urls = [f"https://site{n}.example/" for n in range(60)]
    values = ["low"] * 30 + ["high"] * 30 if is_nominal else 4725.125 + 100 * np.arange(60)
    grades = (np.arange(60) >= 30) ^ (np.arange(60) % 10 == 5)
    rows = pd.DataFrame({"url": urls, "grade": grades.astype(int)})
    relctx.import_judgements(rows, page_features=pd.DataFrame({"page": urls, "size": values}))
    relctx.context_effects(resamples=99)
    page = relctx.write_report(tables="paper")
    examples = pd.read_csv("paper/examples.csv")
    if is_nominal:
        assert (set(examples["label"]), examples["value"].count()) == ({"low", "high"}, 0)
    else:
        assert examples["value"].tolist() == values[[59, 58, 57, 0, 1, 2]].tolist()
        assert "4,725" in text_of(page, "examples")
