"""The page and the paper of a study file. The study is synthetic, and its effects are large."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from lxml import html
from scipy.special import expit

import relctx
from relctx.evaluation.significance import holm
from reports import compiled, needs_acmart, needs_latex, table, text_of, undrawn
from support import needs_chromium, opened, write

HOSTILE = r"<b>R&D</b> 5% $x_1$ \input{no} #{"
FILE = f"""
title = '{HOSTILE}'
about = "The ratings are synthetic [@made-up]."

[references.made-up]
authors = ['{HOSTILE}', "Fish and Chips, Ltd"]
year = 2001
title = '数据 {HOSTILE}'
venue = '}} {HOSTILE}'

[judgements]
files = ["ratings.csv"]
relevant = ">=4"
feature = ["q_col", "len_col"]
join = ["people.csv"]
on = {{ participant = "id" }}

[[exclude]]
when = "try_col = 0"
reason = 'practice, {HOSTILE}'

[words]
participant = "reader"
page = "essay"
judgement = "rating"
relevant = "liked"
relevance = "liking"

[labels]
q_col = "editorial quality"
len_col = "length"
sec_col = "reading time"

[contexts.arm_col]
label = "interface"
groups = {{ g_old = "with the old list", g_new = "with the new list", g_odd = '{HOSTILE}' }}
ordered = false
reference = "g_old"

[contexts.try_col]
label = "attempt"
unit = "retry"

[contexts.gender]
groups = {{ f = "women", m = "men" }}

[contexts.late_col]
label = "lateness"
derive = "case when try_col >= 3 then 'late' else 'early' end"

[[hypothesis]]
name = "Ha"
by = "arm_col"
question = "preference"
features = ["q_col"]
resamples = 399

[[hypothesis]]
name = "Hb"
by = "arm_col"
question = "rate"
outcome = "sec_col"

[[hypothesis]]
name = "Hc"
by = "try_col"
question = "trend"
outcome = "grade"

[[hypothesis]]
name = "Hd"
by = "gender"
question = "rate"

[[hypothesis]]
name = "He"
question = "association"
resamples = 399

[[hypothesis]]
name = "Hf"
by = "try_col"
question = "rate"
outcome = "grade"

[[hypothesis]]
name = "Hg"
interaction = ["late_col,gender"]
question = "interaction"

[[check]]
name = "Lower threshold"
of = "Ha"
relevant = ">=3"

[[check]]
name = "Early on"
of = "Hb"
where = "try_col < 3"

[explore]
by = ["late_col"]
resamples = 99
"""
OTHER_ANALYSES = """
[gains]
by = ["arm_col"]
repeats = 1
folds = 3
model = "pooled"
shuffle_labels = true

[impact]
by = ["late_col"]
permutations = 2
"""
NUMBER = re.compile(r"(?<![\w.])[−<>]?\d[\d,]*(?:\.\d+)?(?<!,)")


def write_study(folder, text):
    """Twenty readers rate 100 essays each. Quality counts only with the new list."""
    rng, size = np.random.default_rng(0), 2000
    rows = pd.DataFrame({"participant": np.arange(size) % 20, "page": rng.integers(300, size=size)})
    rows["arm_col"] = rng.choice(["g_old", "g_new", "g_odd"], size)
    rows["try_col"] = np.arange(size) // 400
    rows["q_col"], rows["len_col"] = rng.normal(size=(2, size)).round(2)
    is_new = rows["arm_col"] == "g_new"
    odds = 2.5 * rows["q_col"] * is_new + 0.6 * (rows["try_col"] - 2.5)
    rows["grade"] = 1 + rng.binomial(4, expit(odds))
    rows["sec_col"] = (rng.gamma(9, 5, size) + 30 * is_new).round()
    people = pd.DataFrame({"id": range(20), "gender": ["f"] * 12 + ["m"] * 8, "age": range(20, 40)})
    tables = {"ratings.csv": rows.to_csv(index=False), "people.csv": people.to_csv(index=False)}
    return write(folder, {"study.toml": text, **tables}) / "study.toml"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    return folder, relctx.run_study(write_study(folder, FILE + OTHER_ANALYSES), jobs=1)


def latex(folder, *names):
    files = [folder / f"paper/{name}.tex" for name in names] or sorted(folder.glob("paper/*.tex"))
    return " ".join(" ".join(file.read_text("utf-8") for file in files).split())


def numbers(text):
    """The numbers of a text, without the level of confidence."""
    return set(NUMBER.findall(re.sub(r"([<>]) ", r"\1", text).replace("95%", "")))


def test_hypotheses_and_exploratory_tests_are_two_families(study):
    rows = study[1]
    for kind in ("hypothesis", "exploratory"):
        family = rows[rows["kind"] == kind]
        assert len(family) > 1
        assert list(family["p_adjusted"]) == pytest.approx(list(holm(family["p_value"])))
    named = rows.set_index("name")
    others = named.query("kind == 'hypothesis'").drop("Hb")["p_value"]
    check = named.loc["Early on"]
    assert check["p_adjusted"] == pytest.approx(holm([*others, check["p_value"]])[-1], abs=1e-12)


def test_every_number_of_a_finding_stands_in_its_rows_of_the_tables(study):
    page = html.parse(study[0] / "report.html").getroot()
    bodies = page.xpath("//section[@id='hypotheses' or @id='estimates']//tbody")
    titles = page.xpath("//section[@id='hypotheses']/h3")
    assert len(titles) == 7
    for title in titles:
        name = title.text.partition(":")[0]
        rows = [
            row
            for body in bodies
            for row in body
            if name in "".join(body.xpath(".//th/text()")) or row[0].text == name
        ]
        cells = " ".join(cell.text or "" for row in rows for cell in row)
        prose = " ".join(paragraph.text for paragraph in title.getnext().xpath("div/p"))
        prose = re.sub(r"In all, \d+ of the \d+ comp", "", prose.replace(HOSTILE, ""))
        assert len(numbers(prose)) >= 6
        assert numbers(prose) - numbers(cells) == set(), name


@pytest.mark.parametrize("section", ["findings", "checks", "exploratory"])
def test_every_other_number_stands_in_a_table(study, section):
    page = html.parse(study[0] / "report.html").getroot()
    cells = " ".join(page.xpath("//td/text() | //th/text()"))
    paragraphs = page.xpath(f"//section[@id='{section}']//*[self::dd or @class='finding']")
    prose = " ".join(" ".join(each.itertext()) for each in paragraphs).replace(HOSTILE, "")
    prose = re.sub(r"In all, \d+ of the \d+ comp|predicted in \d of \d", "", prose)
    assert len(numbers(prose)) > 1
    assert numbers(prose) - numbers(cells) == set()


def test_the_tables_round_the_stored_values(study):
    stored = relctx.query("from effect_contrasts order by run_id", db=study[0] / "relctx.duckdb")
    written = table("effect-contrasts", study[0]).set_index(["name", "group"])
    row = stored.query("feature == 'q_col' and group == 'g_new'").iloc[0]
    assert written.loc[("Ha", "g_new"), "difference"] == row.difference
    size, interval = f"{row.difference:.2f}", f"{row.ci_low:.2f} to {row.ci_high:.2f}"
    assert f"{size} ({interval})" in latex(study[0], "effect-contrasts")
    sentence = (
        f"with the new list than with the old list (difference in slopes {size}, 95% CI {interval}"
    )
    assert sentence in study[1]["sentence"][0]
    assert sentence in text_of(study[0] / "report.html", "findings")
    assert sentence.replace("%", r"\%") in latex(study[0], "results")


def test_an_answer_opens_with_its_groups_and_direction(study):
    openings = study[1].set_index("name")["sentence"].str.partition("(")[0]
    assert re.search("time was higher with the new list .*than with the old list", openings["Hb"])
    assert re.search("rose with .*editorial quality", openings["He"])


def test_the_paper_and_the_page_give_the_same_numbers(study):
    text = latex(study[0], "results", "methods").replace(r"\ensuremath{-}", "−").replace("\\", "")
    page = html.parse(study[0] / "report.html").getroot()
    prose = " ".join(page.xpath("//section[@id='hypotheses']//div[@class='finding']/div/p/text()"))
    assert numbers(prose.replace(HOSTILE, "")) <= numbers(text)


def test_a_null_result_says_what_it_rules_out(study):
    rows = table("effects", study[0]).set_index("name").query("not significant")
    sentences = study[1].set_index("name")["sentence"]
    for name, row in rows.iterrows():
        most = float(re.search(r"at most ([\d.]+)", sentences[name])[1])
        assert row.bound <= most < 1.1 * row.bound
    assert {"Hd", "Hg"} & set(rows.index)


def test_a_checks_estimates_stand_under_its_own_outcome_and_overall_p(study):
    page = html.parse(study[0] / "report.html").getroot()
    headings = page.xpath("//section[@id='checks']//tbody/tr/th/text()")
    [heading] = (text for text in headings if "Early on" in text)
    assert re.search(r"n = 800; overall p < 0\.\d+\): mean reading time", heading)
    rows = table("checks", study[0]).query("name == 'Early on'").set_index("quantity")
    # The new list takes 30 seconds longer.
    assert rows["estimate"].max() == pytest.approx(30, abs=6)
    assert len(rows) == 2


def test_the_methods_account_for_the_data(study):
    methods = text_of(study[0] / "report.html", "methods")
    facts = [
        f"Of the 2,000 ratings, we excluded 400 (practice, {HOSTILE})",
        "1,600 ratings of",
        "by 20 readers",
        "women (12) and men (8)",
        "age ranged from 20 to 39 (median 29.5)",
        "as liked if it got a grade of 4 or 5",
        "derived from attempt: 1 to 2 as “early” and 3 to 4 as “late”",
        "over the 7 hypotheses",
        "Krippendorff",
        "Attempt took 4 values, from 1 to 4. It varied within readers, each of whom met every",
        f"synthetic ({HOSTILE} and Fish and Chips, 2001).",
        f"(2001). 数据 {HOSTILE}.",
    ]
    assert [fact for fact in facts if fact not in methods] == []
    assert re.search(r"checksum is [0-9a-f]{64}\.", methods)


def test_no_sql_flag_column_name_or_run_reaches_the_reader(study):
    page = html.parse(study[0] / "report.html").getroot()
    shown = " ".join(page.xpath("//main//text()[not(ancestor::style)]"))
    paper = re.sub(r"\\(ref|label|input)\{.*?\}|\\includegraphics\S*", "", latex(study[0]))
    for text in (shown, paper.replace(r"\_", "_")):
        found = re.findall(
            r"\w+_col|g_(?:old|new|odd)|case when|--[a-z]{2,}|relctx [a-z]+|Run \d", text
        )
        assert set(found) <= {"relctx bib"}
    assert "participant" not in latex(study[0], "methods", "results")
    headers = [file.read_text("utf-8").partition("\n")[0] for file in study[0].glob("paper/*.csv")]
    assert [header for header in headers if "run_id" in header] == []


def test_each_figure_is_printed_once_and_each_is_pointed_to(study):
    results = latex(study[0], "results")
    included = re.findall(r"includegraphics\[.*?\]\{(.*?)\}", results)
    assert sorted(included) == sorted(file.stem for file in study[0].glob("paper/*.pdf"))
    # Hc and Hf compare the same means.
    assert ("figure-hf" in included, results.count(r"\ref{fig:figure-hc}")) == (False, 2)
    assert set(re.findall(r"label\{(.*?)\}", results)) == set(re.findall(r"ref\{(.*?)\}", results))


def test_a_trend_has_its_unit_and_floats_are_cited_in_brackets(study):
    results = latex(study[0], "results")
    assert ("mean per retry:" in results, "unit of attempt" in results) == (True, False)
    assert results.count(r"\ref{fig:") == len(re.findall(r"[(;] ?Figure~.ref\{fig:", results)) > 3


def test_a_run_on_noise_is_a_control_and_no_result(study):
    assert not table("held-out-gains", study[0])["shuffled_labels"].any()
    assert re.search(r"As a control.* in \d of 4 groups", latex(study[0], "results"))


@undrawn()
def test_only_what_ran_gets_a_section(study, here):
    assert ("eld-out" in latex(study[0], "results"), "huffle" in latex(study[0])) == (True, True)
    text = FILE.partition('[[hypothesis]]\nname = "Hb"')[0]
    relctx.run_study(write_study(here, text), jobs=1)
    assert not re.search("(?i)held-out|shuffle|explor|robustness|thesis's", latex(here))
    # The test of the only hypothesis stands in the text, and its table only in a file.
    assert ("tab:effects}" in latex(here), len(table("effects", here))) == (False, 1)


@needs_latex
def test_a_hypothesis_that_cannot_be_tested_gets_its_reason_and_no_number(here):
    rows = pd.DataFrame({"page": range(60), "n": np.arange(60) % 15, "x": 1, "grade": 1})
    text = f"""
        title = "All agree"
        judgements = {{ files = ["s.csv"], feature = ["x"] }}
        words = {{ judgement = '{HOSTILE}', page = '{{0}}', relevant = '{{x}}' }}
        hypothesis = [
            {{ name = "A", by = "n", question = "trend" }},
            {{ name = "B", by = "n", question = "preference" }},
            {{ name = "C", question = "association" }},
        ]
        check = [
            {{ name = "Few", of = "A", where = "n < 9" }},
            {{ name = "D", of = "C", seed = 2 }},
        ]
        explore = {{ by = ["n"] }}
    """
    write(here, {"study.toml": text, "s.csv": rows.to_csv(index=False)})
    found = relctx.run_study(jobs=1)
    assert (found["p_adjusted"].count(), found["significant"].sum()) == (0, 0)
    assert found["sentence"].str.contains(r"could not be tested\. \w").all()
    assert not re.search(r"\$p [=<>]|\bnan\b", latex(here))
    compiled(here / "paper", "paper")


@needs_latex
def test_the_paper_compiles_without_bibtex(study):
    compiled(study[0] / "paper", "paper")
    printed = compiled(study[0] / "paper", "paper")
    assert ("Overfull" in printed, "undefined" in printed) == (False, False)


@needs_acmart
def test_the_methods_and_results_fit_acms_columns(study):
    body = r"\title{Ours}\maketitle\input{methods}\input{results}"
    body += r"\bibliographystyle{plain}\bibliography{relctx}"
    document = rf"\documentclass[sigconf]{{acmart}}\begin{{document}}{body}\end{{document}}"
    folder = study[0] / "paper"
    (folder / "acm.latex").write_text(document)
    printed = compiled(folder, "acm.latex")
    assert not re.search(r"Overfull \\hbox.* (in alignment|detected)|too large", printed)
    bibtex = subprocess.run(["bibtex", "acm"], cwd=folder, capture_output=True, text=True)
    assert (bibtex.returncode, "Warning" in bibtex.stdout) == (0, False)
    assert "Fish and Chips, Ltd" in " ".join((folder / "acm.bbl").read_text("utf-8").split())
    compiled(folder, "acm.latex")


@needs_chromium
def test_the_page_shows_text_as_text_and_fits_a_phone(study):
    with opened(study[0] / "report.html") as page:
        assert (page.locator("b").count(), page.locator("h1").inner_text()) == (0, HOSTILE)
        assert page.locator(".verdicts dt").all_inner_texts()[:2] == ["Ha", "Hb"]
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_notebook_shows_the_findings_and_a_figure_above_a_plain_table(study, here):
    relctx.import_judgements(study[0] / "ratings.csv", relevant=">=4")
    for rows, finding in (
        (study[1], "editorial quality"),
        (relctx.context_effects("try_col", resamples=19, jobs=1), "rose with try_col"),
    ):
        shown = html.fromstring(f"<div>{rows._repr_html_()}</div>")
        assert finding in " ".join(shown.xpath("p//text()"))
        assert [len(shown.xpath(f"//{tag}")) for tag in ("svg", "table", "b")] == [1, 1, 0]
        assert type(rows) is pd.DataFrame
        assert "<svg" not in rows[["context"]]._repr_html_()
