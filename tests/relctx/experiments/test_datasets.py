import gzip

import pytest

import relctx
from relctx.experiments.datasets.tables import read_dataset
from support import rows, shared, write

HEADER = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n"


def read(here, content, name="d.arff", target=None):
    return read_dataset(write(here, {name: content}) / name, target)


def test_arff_is_read_as_weka_reads_it(here):
    text = """% A comment.
@RELATION 'a name'
@attribute 'wind speed' REAL % Another.
@attribute "sky" { 'very, very dark' , it\\s , '?', 'o\\'clock' }
@attribute\tclass\t{no,yes}

@DATA
1.5, 'very, very dark', yes,
% Between rows.
?,'?',no % After one.
-2e1 'o\\'clock' ?
{1 ?, 2 yes}
{}
"""
    for content in (text, "\ufeff" + text.replace("\n", "\r\n"), gzip.compress(text.encode())):
        table, target = read(here, content)
        assert (list(table), target) == (["wind speed", "sky", "class"], "class")
        assert rows(table) == [
            (1.5, "very, very dark", "yes"),
            (None, "?", "no"),
            (-20, "o'clock", None),
            (0, None, "yes"),
            (0, "very, very dark", "no"),
        ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,a\n2", "line 6: it has 1 values for 2"),
        (HEADER + "1,a,a", "line 5: it has 3 values"),
        (HEADER + "1,c", 'line 5: "c" in c is not one of its declared'),
        (HEADER + "1o,a", 'line 5: "1o" in x is not a finite number'),
        (HEADER + "inf,a", "line 5: .*not a finite number"),
        (HEADER + "1,'a", "line 5: a quotation mark"),
        (HEADER + "1,a,{2}", "line 5: the row has a weight"),
        (HEADER + "{1 a, 0 2}", "line 5: the position 0 is out of order"),
        (HEADER + "{2 a}", "line 5: the position 2"),
        (HEADER, "without any rows"),
        (HEADER.replace("numeric", "numbr"), 'line 2: the type "numbr"'),
        (HEADER.replace("{a,b}", "{a,b"), "line 3: the values of c"),
        (HEADER.replace(" c ", " x "), "line 3: the attribute x is declared twice"),
        (HEADER.replace("@data", "1,a"), 'line 4: "1" stands where'),
    ],
)
def test_a_malformed_arff_file_is_refused_with_its_line(here, text, message):
    with pytest.raises(relctx.InputError, match=message):
        read(here, text)


def test_a_table_has_numbers_labels_and_gaps(here):
    table, target = read(here, "Kind;Size;colour\n1;1,5;red\n2;?;NA\nNA;3;", "d.csv", "kind")
    assert rows(table[[target, "size", "colour"]]) == [
        ("1", 1.5, "red"),
        ("2", None, None),
        (None, 3, None),
    ]
    with pytest.raises(relctx.InputError, match=r'line 4: .*"3o" is not a number'):
        read(here, "x,c\n1,a\n2,b\n3o,a", "d.csv")


def test_row_numbers_are_no_feature_and_a_header_is_needed(here):
    lines = "".join(f"{n},{n * n},{'ab'[n % 2]}\n" for n in range(5))
    assert read(here, ",x,kind\n" + lines, "d.csv")[0].attrs["ids"] == ["column_1"]
    with pytest.raises(relctx.InputError, match="If the file has no header"):
        read(here, "7,9,a\n" + lines, "d.csv")


def test_every_uci_file_has_all_its_rows_and_columns():
    for path in shared("data/uci").glob("*.arff"):
        lines = [line.strip() for line in path.read_text("latin-1").split("\n")]
        table = read_dataset(path, None)[0]
        assert len(table) == sum(line[:1] not in "%@" for line in lines), path
        assert table.attrs["ids"] == [], path


def test_an_exponent_may_have_three_digits(here):
    table, _ = read(here, "x,c\n1.5e-005,a\n2E+003,b\n3e-120,a", "d.csv")
    assert list(table["x"]) == [0.000015, 2000, 3e-120]


@pytest.mark.parametrize("form", ['"2,29{}.3,9"', "2 29{}", "4{}%", "$1{}"])
def test_dressed_numbers_are_refused_unless_dropped(here, form):
    lines = "".join(f"{form.format(n)},{n % 2}.5,{'ab'[n % 2]}\n" for n in range(8))
    write(here, {"d.csv": "x,y,c\n" + lines})
    with pytest.raises(relctx.InputError, match=r"line 2: .*column x\b.*not a number"):
        relctx.compare_models("d.csv")
    found = relctx.compare_models("d.csv", models="gaussian-nb", drop="x", scheme="cv:1x2")
    assert list(found["accuracy"]) == [100]


def test_excels_line_that_names_the_separator_is_no_header(here):
    table, target = read(here, "sep=;\r\nx;c\r\n1,5;a\r\n2;b", "d.csv")
    assert (rows(table), target) == ([(1.5, "a"), (2, "b")], "c")


WEATHER = "outlook,windy,play\n" + "sunny,yes,go\nrain,no,stay\ncloud,yes,go\nrain,yes,stay\n" * 4


@pytest.mark.parametrize("title", ["Weather survey,,\n,,\n", "Weather survey\n\n", "A,title\n\n"])
def test_a_title_is_no_header(here, title):
    plain, _ = read(here, WEATHER, "d.csv")
    titled, target = read(here, title + WEATHER, "d.csv")
    assert (rows(titled), target) == (rows(plain), "play")


def test_a_table_without_a_header_is_compared_with_the_option(here):
    write(here, {"d.csv": WEATHER.partition("\n")[2]})
    with pytest.raises(relctx.InputError, match="--no-header"):
        relctx.compare_models("d.csv")
    found = relctx.compare_models("d.csv", "nb", no_header=True, drop=2, scheme="cv:1x2")
    assert list(found["accuracy"]) == [100]


@pytest.mark.parametrize("other", ["CAFÉ", "cafe\u0301", " café "])
def test_the_spellings_of_a_label_are_merged(here, other):
    table, _ = read(here, f"x,c\n{other},{other}\ncafé,café\ncafé,café\ntea,tea\ntea,tea", "d.csv")
    assert rows(table) == [("café", "café")] * 3 + [("tea", "tea")] * 2


@pytest.mark.parametrize("typed", ["stayy", "sttay"])
def test_a_mistyped_class_is_refused_until_it_is_kept(here, typed):
    with pytest.raises(relctx.InputError, match=f'line 18: .*"{typed}".*"stay".*\n.*--keep play'):
        read(here, f"{WEATHER}sunny,no,{typed}\n", "d.csv")
    assert read_dataset("d.csv", None, keep=["play"])[0]["play"].nunique() == 3


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("AA,Aa,aa,Tumour,Tumour,tumour", "AA,Aa,aa,Tumour"),
        ("A,a", "A,a"),
        ("yes,yes,Yes", "yes"),
        ("class1,class1,class2,rare", "class1,class2,rare"),
    ],
)
def test_case_keeps_only_genotypes_apart(here, labels, expected):
    table, _ = read(here, "x,c\n" + "".join(f"1,{label}\n" for label in labels.split(",")), "d.csv")
    assert list(table["c"].unique()) == expected.split(",")


def test_too_many_classes_and_cells_are_refused(here):
    write(here, {"d.csv": "x,c\n" + "".join(f"{n % 7},class-{n}\n" for n in range(1001))})
    with pytest.raises(relctx.InputError, match="1,001 classes are past the limit of 1,000"):
        relctx.compare_models("d.csv")
    attributes = "".join(f"@attribute x{n} numeric\n" for n in range(5000))
    with pytest.raises(relctx.InputError, match="past the limit of 5,000,000 cells"):
        read(here, f"@relation r\n{attributes}@data\n" + "{}\n" * 2000)


def test_a_kept_column_keeps_its_spellings(here):
    write(here, {"d.csv": "x,c\n" + "hid,hid\nhId,hId\nhod,hod\n" * 2})
    assert list(read_dataset("d.csv", None, keep=["x"])[0].nunique()) == [3, 2]
    assert list(read_dataset("d.csv", None, keep=["c"])[0].nunique()) == [2, 3]
