import pytest

from relctx_studies.values import parse_numbers


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1,021.9", "576.8", "1,200", "-2,000,000"], [1021.9, 576.8, 1200, -2e6]),
        (["1.021,9", "576,8", "1.200", "1,200"], [1021.9, 576.8, 1200, 1.2]),
        (["1\u202f021,9", "1'200.5", "1\xa0200"], [1021.9, 1200.5, 1200]),
        (["1,5", "1,200"], [1.5, 1.2]),
        (["1.200", "3"], [1.2, 3]),
        (["\u22121,021.9", "0,125"], [-1021.9, 0.125]),
    ],
)
def test_a_column_shows_what_its_marks_mean(texts, numbers):
    found, reasons = parse_numbers(texts)
    assert ([float(found[text]) for text in texts], reasons) == (numbers, {})


@pytest.mark.parametrize(
    "texts",
    [["1,200", "950"], ["1.200", "1,5"], ["1,200", "1,021.9", "1,5"], ["1,02,1.9"], ["1.2.3"]],
)
def test_a_number_in_doubt_is_not_read(texts):
    numbers, reasons = parse_numbers(texts)
    assert list(reasons) == [texts[0]]
    assert texts[0] not in numbers
