import pandas as pd
import pytest

from relctx.cli.options import Format
from relctx.cli.printing import show
from relctx.cli.tables.impact import impact_table
from relctx.cli.tables.layout import plain_table


def lines(table):
    return [line.plain for line in table]


def test_wide_characters_align_and_text_is_never_markup():
    rows = pd.DataFrame({"[b]": ["日本語", ":x:[/]", "a\tb", None], "n": [1, 22.5, None, 3]})
    assert lines(plain_table(rows)) == [
        "[b]        n",
        "日本語     1",
        ":x:[/]  22.5",
        "a\\tb",
        "           3",
    ]


def test_a_table_without_rows_shows_its_header():
    assert lines(plain_table(pd.DataFrame(columns=["a", "b"]))) == ["a  b"]


def test_a_wide_table_breaks_its_headers_and_wraps_its_last_column_between_words():
    url = "https://example.org/" + "a" * 200
    rows = pd.DataFrame({"page_id": [1, 2], "text": ["word " * 20, url]})
    assert lines(plain_table(rows)) == [
        "page_",
        "   id  text",
        "    1  " + " ".join(["word"] * 18),
        "       word word",
        "    2  " + url,
    ]


@pytest.mark.parametrize("setting", [("COLUMNS", "20"), ("FORCE_COLOR", "1"), ("TERM", "dumb")])
def test_piped_output_is_whole_and_plain_in_any_terminal(monkeypatch, capsys, setting):
    monkeypatch.setenv(*setting)
    show(pd.DataFrame({"a": ["x" * 300], "b": ["y" * 300]}), Format.TABLE)
    assert capsys.readouterr().out == f"a{' ' * 301}b\n{'x' * 300}  {'y' * 300}\n"


def test_a_context_without_a_test_has_its_note_under_the_table():
    figures = dict.fromkeys(["gain", "shuffled_gain", "p_value", "p_adjusted", "unit"])
    figures |= dict.fromkeys(["generalises_over", "held_fixed"])
    row = {"study": "s", "context": "search_experience,[b]task", "groups": 1, "documents": 40}
    row |= {**figures, "permutations": 0, "significant": False, "note": "Too few groups."}
    _, _, first, second, note, _ = lines(impact_table(pd.DataFrame([row])))
    assert " ".join(first.split()) == "search_experience, 1 40 - - - - - - not tested"
    assert (second, note) == ("[b]task", "search_experience,[b]task: Too few groups.")
