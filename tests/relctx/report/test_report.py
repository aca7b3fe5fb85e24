import csv

import pandas as pd
import pytest

import relctx
from reports import compiled, needs_latex, text_of, undrawn
from support import mentions, needs_chromium, opened, rows, write

NAMES = ["<b>x</b>", "=1+1", "a_b & 5% $\\y$ -- 日本", "x'; DROP"]
STUDY = "</title><i>s{1}#"


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Synthetic, without pages. In the first two groups `x` decides relevance, in opposite ways."""
    folder = tmp_path_factory.mktemp("report")
    db = folder / "relctx.duckdb"
    pd.DataFrame(
        {
            "page": f"{g}-{n}",
            "g": name,
            "x": n,
            "grade": [n < 20, n >= 20, n % 2 == 0, n * 7 % 5 < 2][g],
        }
        for g, name in enumerate(NAMES)
        for n in range(40)
    ).to_csv(folder / "s.csv", index=False)
    relctx.import_judgements(folder / "s.csv", db=db, study=STUDY, features="x")
    gains = relctx.context_gains("g", db=db, repeats=2, jobs=1)
    relctx.context_impact("g", db=db, permutations=19, jobs=1)
    relctx.context_gains("g", db=db, repeats=2, jobs=1, shuffle_labels=True, seed=7)
    relctx.write_report(folder / "r.html", db=db, tables=folder / "tables", thesis=True)
    return folder, gains


def test_the_findings_say_what_the_runs_found(awkward):
    page = awkward[0] / "r.html"
    summary, gains = text_of(page, "findings"), text_of(page, "gains")
    gain = awkward[1].set_index("group").loc["<b>x</b>"].iloc[0]["gain"]
    assert mentions(summary, "160 judgements", "160 pages", "47.5%", "grade of True")
    assert "Relevance can be predicted in 2 of 5 groups" in summary
    assert "g Matters for prediction (p = 0.0500)" in summary
    assert f"“<b>x</b>” group, the “judgement-level” features are {gain:.1f} points" in gains
    assert "x, which tends to be lower for relevant pages. In the “=1+1” group" in gains
    assert "labels shuffled" in text_of(page, "thesis")


def test_a_study_without_pages_gets_nothing_that_needs_them(awkward):
    page = (awkward[0] / "r.html").read_text("utf-8")
    assert [word for word in ("combined", "Matched", "not stored", "0-17") if word in page] == []
    assert "combined" in pd.read_csv(awkward[0] / "tables/table-8-6.csv")


def test_the_methods_give_each_runs_seed_versions_and_hash(awkward):
    methods = text_of(awkward[0] / "r.html", "methods")
    hashes = relctx.query("from runs", db=awkward[0] / "relctx.duckdb")["input_hash"]
    assert [digest in methods for digest in hashes] == [True] * 3
    assert ("Seed7" in methods, "numba" in methods, "in 2 repeats" in methods) == (True,) * 3


def test_the_thesis_tables_follow_from_the_gains(awkward):
    def table(name):
        return pd.read_csv(awkward[0] / f"tables/table-8-{name}.csv", encoding="utf-8-sig")

    gains = awkward[1].query("category == 'interaction'")
    found = list(gains["thesis_gain"].where(gains["thesis_significant"]))
    assert list(table(4)["judgements"]) == [160, 40, 40, 40, 40]
    assert list(table(5)["thesis_gain"]) == pytest.approx(found, nan_ok=True)
    assert table(5)["context_mean"][1] == pytest.approx(pd.Series(found[1:]).mean())
    assert list(table(6)["interaction"]) == pytest.approx(found, nan_ok=True)
    assert rows(table(7)[["feature", "mean_gain"]]) == [
        ("x", pytest.approx(pd.Series(found).mean()))
    ]


@needs_chromium
def test_users_text_stays_text_in_html(awkward):
    with opened(awkward[0] / "r.html") as page:
        assert page.locator("b, i").count() == 0
        assert set(NAMES) <= set(page.locator("td").all_inner_texts())
        assert set(NAMES) <= set(page.locator("svg text").all_text_contents())
        assert STUDY in page.locator("h2").all_inner_texts()


def test_users_text_stays_text_in_sql_and_spreadsheets(awkward):
    stored = relctx.query(
        'select distinct "group" from predictions', db=awkward[0] / "relctx.duckdb"
    )
    assert set(stored["group"]) == {"all", *NAMES}
    with open(awkward[0] / "tables/held-out-gains.csv", encoding="utf-8-sig") as file:
        records = list(csv.DictReader(file))
    assert {record["group"] for record in records} == {"all", *NAMES[:1], "'=1+1", *NAMES[2:]}
    assert min(float(record["ci_low"]) for record in records) < 0  # Numbers get no apostrophe.


@needs_latex
def test_the_latex_compiles_with_users_text(awkward):
    tables = awkward[0] / "tables"
    assert r"a\_b \& 5\% \$\textbackslash{}y\$ -{}- 日本" in (tables / "groups.tex").read_text(
        "utf-8"
    )
    assert "Overfull" not in compiled(tables, "all")
    assert len(list(tables.glob("*.pdf"))) >= 5


@undrawn()
def test_results_whose_data_has_changed_are_left_out(stored_study, caplog):
    relctx.context_gains(["phase", "colour"], repeats=1, jobs=1)
    table = (stored_study / "study.csv").read_text()
    write(stored_study, {"study.csv": table.replace("blue", "red")})
    relctx.import_judgements("study.csv")
    relctx.write_report()
    assert "data has changed since it was analysed: contexts of study by colour " in caplog.text
    assert "relctx contexts --by phase --by colour --repeats 1" in text_of(
        "report.html", "findings"
    )
    assert "blue" not in text_of("report.html", "data")
    assert "1 group could not be modelled" in text_of("report.html", "gains")
    assert mentions(text_of("report.html", "gains"), "3 of 4 groups", " 1 could not")

    relctx.extract_pages(
        write(stored_study, {f"pages/{n}.html": "new" for n in range(9)}) / "pages"
    )
    with pytest.raises(relctx.InputError, match="has changed since it was analysed"):
        relctx.write_report()


def test_a_report_of_nothing_but_notes(here):
    relctx.import_judgements(
        write(here, {"s.csv": "page,grade,g,x\na,1,u,1\nb,0,v,2"}) / "s.csv", features="x"
    )
    relctx.context_impact("g")
    assert "could not be tested" in text_of(relctx.write_report(tables="t"), "findings")
    relctx.context_gains("g")
    assert "No group could be modelled" in text_of(relctx.write_report(tables="t"), "findings")
    assert "could not be tested" not in text_of(relctx.write_report(runs=[2]), "findings")
    relctx.context_effects("g")
    assert "depended on g could not be tested" in text_of(
        relctx.write_report(tables="t"), "findings"
    )


@undrawn()
def test_the_methods_claim_bins_only_for_a_model_that_got_them(here):
    write(here, {"s.csv": "page,grade,g,x\na,1,u,1\nb,0,v,2"})
    relctx.import_judgements("s.csv", features="x")
    relctx.context_gains("g", model="gaussian-nb")
    assert "numeric features were used as they are. " in text_of(relctx.write_report(), "methods")
    relctx.context_gains("x:2")
    both = "as they are for gaussian-nb, and otherwise cut into up to 10 equal-frequency bins"
    assert both in text_of(relctx.write_report(), "methods")
