"""A mistake in a study file is named with its line, before any work."""

import os
from pathlib import Path

import pytest

import relctx
from relctx.study.lines import line_of
from relctx.study.messages import with_keys
from study_files import FILE, PAGES, edit, write_study

LAST_LINE = "resamples = 99"
MISTAKES = {
    "key": ("relevant = ", "relevent = ", 'Did you mean "relevant"'),
    "table": ("[explore]", "[explor]", 'Did you mean "explore"'),
    "key in a list of tables": ('question = "trend"', 'quesiton = "trend"', 'mean "question"'),
    "word": ('participant = "s', 'partcipant = "s', 'Did you mean "participant"'),
    "kind of value": ('name = "H2"', "name = true", "text in quotes"),
    "kind of label": ('desk = "at a desk"', "desk = 2", "text in quotes"),
    "range": (LAST_LINE, "resamples = 0", "greater than or equal to 1"),
    "question": ('"trend"', '"trends"', 'Did you mean "trend"'),
    "file": ('"study.csv"', '"stduy.csv"', 'Did you mean "study.csv"'),
    "folder": ('["pages"]', '["page/1.html"]', 'Did you mean "pages"'),
    "folder of the file": ('["pages"]', '["."]', "report.html"),
    "option of extract": ('paths = ["pages"]', 'with = "raeding"\npaths = ["pages"]', "reading"),
    "role's column": ("feature =", 'column = { page = "pge" }\nfeature =', 'Did you mean "page"'),
    "feature's column": ('["dwell"]', '["dwel"]', 'Did you mean "dwell"'),
    "column of rows": ("feature =", 'rows = "rnak > 0"\nfeature =', 'Did you mean "rank"'),
    "column of an exclusion": ("task = 'p", "tsak = 'p", 'Did you mean "task"'),
    "exclusion of all": ("task = 'practice'", "rank > 0", "no judgement"),
    "half an expression": ("task = 'practice'", "rank = 1) or (rank = 2", "`when`"),
    "column of a definition": ("when rank", "when rnak", 'Did you mean "rank"'),
    "labelled column": ("dwell = ", "dwel = ", 'Did you mean "dwell"'),
    "described context": ("[contexts.device]", "[contexts.devise]", 'Did you mean "device"'),
    "group": ("phone = ", "phon = ", 'Did you mean "phone"'),
    "unplaced group": (', desk = "at a desk"', "", '"desk"'),
    "reference": ('reference = "phone"', 'reference = "dsek"', 'Did you mean "desk"'),
    "tested context": ('by = "rank"', 'by = "rnak"', 'Did you mean "rank"'),
    "explored context": ('["half"]', '["rank", "hlaf"]', 'Did you mean "half"'),
    "outcome": (LAST_LINE, 'outcome = "dwel"', 'Did you mean "dwell"'),
    "outcome of text": (LAST_LINE, 'outcome = "device"', "cannot be an outcome"),
    "adjustment": (LAST_LINE, 'adjust = "devise"', 'Did you mean "device"'),
    "unit": (LAST_LINE, 'fixed = "participants"', 'Did you mean "participant"'),
    "page feature": (LAST_LINE, 'features = ["tag_fnot"]', 'Did you mean "tag_font"'),
    "condition": (LAST_LINE, 'where = "rank > 9"', "no judgement"),
    "study": (LAST_LINE, 'study = "stduy"', 'Did you mean "study"'),
    "hypothesis of a check": ('of = "H1"', 'of = "H11"', 'Did you mean "H1"'),
    "repeated name": ('name = "H2"', "name = 'H1'", "twice"),
    "trend of two groups": ('by = "device"', 'question = "trend"\nby = "device"', "3 or more"),
    "unfit question": ('"trend"', '"interaction"', "`interaction`"),
    "threshold of a check": ('">=2"', '">=high"', "not a number"),
    "model": (LAST_LINE, 'resamples = 9\n[gains]\nmodel = "aodee"', "aode"),
}


@pytest.mark.parametrize(("old", "new", "fact"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_named_with_its_line_before_any_work(old, new, fact, cli):
    text = FILE + PAGES
    write_study(text=text)
    edit("study.toml", old, new)
    files = set(os.listdir())
    result = cli("run")
    line = text[: text.index(old)].count("\n") + 1 + 2 * ("[gains]" in new)
    assert (result.code, set(os.listdir())) == (2, files)
    assert f"study.toml, line {line}: " in result.err
    assert fact in result.err
    assert " --" not in result.err


@pytest.mark.parametrize(
    ("about", "key", "fact"),
    [
        ("See [@lu218].", "lu2018", 'line 1: there is no reference "lu218". Did you mean "lu2018"'),
        ("See nothing.", "lu2018", "line 2: the reference lu2018 is not cited"),
        ("See [@Lu].", "Lu", 'line 2: "Lu" cannot be a key'),
    ],
)
def test_a_citation_and_its_reference_must_match(about, key, fact, cli):
    work = '{ authors = "Lu, H.", year = 2018, title = "T", venue = "V" }'
    write_study(text=f'about = "{about}"\nreferences.{key} = {work}\n{FILE}')
    assert fact in " ".join(cli("run").err.split())


def test_a_missing_key_is_named_with_the_line_of_its_table(cli):
    write_study(text=FILE.replace('name = "H2"\n', ""))
    assert "line 30: the key `name` is missing" in cli("run").err


def test_a_check_must_differ_from_its_hypothesis(cli):
    write_study(text=FILE.replace('relevant = ">=2"\n', ""))
    assert "line 35: this check makes no other choice" in cli("run").err


def test_a_question_about_features_needs_some(cli):
    text = 'judgements.files = "study.csv"\njudgements.relevant = 4\nhypothesis.name = "H"'
    write_study(text=text)
    assert "line 3: study has no features" in cli("run").err


def test_too_few_resamples_for_the_family_are_refused(cli):
    write_study(text=FILE.replace('"trend"', '"preference"\nresamples = 20'))
    assert "at least 39" in cli("run").err


@pytest.mark.parametrize(
    ("content", "fact"),
    [
        (b"title = \n", "line 1"),
        (b'title = "a"\n# caf\xe9', "line 2"),
        (b"", "`judgements` is missing"),
        (b"a = " + b"[" * 5000, "nested"),
        (b"#" * 200_000, "limit"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(content, fact):
    Path("study.toml").write_bytes(content)
    with pytest.raises(relctx.InputError, match=fact):
        relctx.run_study()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("task = 'practice'", "page in (from read_csv('other.csv'))"),
        ("rank <= 2", "page in (from 'other.csv')"),
        ("feature =", "rows = \"exists (from read_text('other.csv'))\"\nfeature ="),
        (LAST_LINE, "where = \"exists (from read_text('other.csv'))\""),
    ],
)
def test_the_sql_of_a_file_reads_no_file(old, new):
    write_study(text=FILE.replace(old, new))
    Path("other.csv").write_text("page\n1.html\n")
    with pytest.raises(relctx.InputError, match=r"line \d+: .*(Permission|does not exist)"):
        relctx.run_study()


TEXT = '''\
about = """
[[table]]
key = 1
"""
[[table]]
key = 1
[[table]]  # Not key = 2.
list = [
    "a",
    "b",
]
inner.key = { x = 1 }
'''


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("place", "line"),
    [
        (("about",), 1),
        (("table", 0, "key"), 6),
        (("table", 1, "key"), 7),
        (("table", 1, "list", 1), 10),
        (("table", 1, "inner", 0, "key", "x"), 12),
        (("other",), None),
    ],
)
def test_a_place_has_its_line_or_that_of_its_table(place, line, ending):
    assert line_of(TEXT.replace("\n", ending), place) == line


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Use --column page=doc, or none.", 'Use `column = { page = "doc" }`, or none.'),
        ("Add --column participant=", 'Add `column = { participant = "" }`'),
        ("As in --stack t=a,b.", 'As in `stack = { t = ["a", "b"] }`.'),
        ("Add --skip-bad-rows.", "Add `skip_bad_rows = true`."),
        ("Give --relevant '>=2'", 'Give `relevant = ">=2"`'),
        ("Name it, as in --keep name", 'Name it, as in `keep = "name"`'),
        ("--where is empty.", "`where` is empty."),
        ("See `relctx groups --by x`, or --db.", "See `relctx groups --by x`, or --db."),
    ],
)
def test_a_flag_becomes_its_key(message, expected):
    assert with_keys(message) == expected
