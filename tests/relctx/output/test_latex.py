import numpy as np
import pandas as pd
import pytest

from relctx.output.formats import as_latex
from relctx.output.latex import latex_text
from relctx.output.notes import caveats
from reports import compiled_in_article, needs_latex

RNG = np.random.default_rng(1)
TABLES = {
    "long": pd.DataFrame({"name": [f"group {n}" for n in range(300)], "n": range(300)}),
    "wide": pd.DataFrame(RNG.normal(size=(5, 60)) * 1e3).add_prefix("a_long_feature_name_"),
    "wordy": pd.DataFrame({"a": ["Some words, " * 30] * 20, "b": "W" * 150, "c": "日本語" * 20}),
    "hostile": pd.DataFrame(
        {r"\end{document}%": ["]", "[x]", "*", r"\input{x} ^^5c $#&~", "a\nb"]}
    ),
    "empty": pd.DataFrame({"a": [], "b": []}),
}


@needs_latex
@pytest.mark.parametrize("size", [10, 12])
def test_a_table_of_any_shape_fits_the_page(here, size):
    body = "\n\n".join(map(as_latex, TABLES.values()))
    assert "Overfull" not in compiled_in_article(here, body + r"\typeout{The end}", size)
    assert "The end" in (here / "article.log").read_text("latin-1")


@needs_latex
def test_greek_letters_and_mathematical_signs_need_no_package(here):
    signs = [chr(code) for code in range(0x391, 0x3CA)]
    compiled_in_article(here, as_latex(pd.DataFrame({"sign": [*signs, "−≤≥≠≈←→↚ Жук"]})))
    assert latex_text("α ≥ é") == r"\ensuremath{\alpha} \ensuremath{\geq} é"


def test_a_divided_table_loses_no_cell_and_ends_each_row_once():
    rows = pd.DataFrame(np.arange(100 * 30).reshape(100, 30) + 10_000).add_prefix("c")
    latex = as_latex(rows)
    assert latex.count(r"\begin{tabular}") > 3
    assert [cell for cell in rows.to_numpy().ravel() if str(cell) not in latex] == []
    assert latex.count("\\\\\n") == 1 + len(rows)


@needs_latex
def test_an_analysis_prints_one_table_with_its_evidence(stored_study, cli, shuffles_as_asked):
    commands = {
        "Gain (95": ["contexts", "--repeats", 1, "--folds", 3],
        "Shuffled": ["impact", "--permutations", 2],
        "Judgements": ["effects", "--resamples", 99],
    }
    floats = []
    for header, command in commands.items():
        latex = cli(*command, "--by", "phase", "--jobs", 1, "--format", "latex").out
        assert (latex.count(r"\toprule"), header in latex, "Holm" in latex) == (1, True, True)
        floats.append(rf"\begin{{table}}\caption{{Ours}}{latex}\end{{table}}")
    printed = compiled_in_article(stored_study, "\n".join(floats))
    assert ("Overfull" in printed, "too large" in printed) == (False, False)
    assert r"thesis\_" in cli("sql", "from context_gains", "--format", "latex").out


def test_a_note_is_given_once_with_the_rows_that_it_concerns():
    common = "Nobody is named. Name the column."
    rows = pd.DataFrame({"study": "s", "context": ["all", "g", "g"], "note": common})
    rows["question"] = ["association", "rate", "preference"]
    rows.loc[2, "note"] += " One group is left out."
    assert list(caveats(rows)) == [common, "For g (preference): One group is left out."]
    assert next(caveats(rows, with_advice=False)) == "Nobody is named."
