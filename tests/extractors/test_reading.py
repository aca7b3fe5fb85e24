"""Each feature of the category `reading`, worked out from its definition."""

import pytest

import relctx
from pdfs import pdf, text
from relctx_extractors.catalogue import Category
from relctx_extractors.extraction import Task, extract
from relctx_extractors.kinds import DocumentKind
from relctx_extractors.sources.folders import find_files
from support import rows, shared, write

SENTENCE = "The mountain goats climb the steepest walls of the valley."
"""Ten words of 48 letters. Two are longer than six letters, and eight are different."""
PAGE = f"""
<meta name=author content=Editors><nav><a href=/>Home</a> <a href=/a>About us</a></nav>
<article><h1>Goats</h1><p>{SENTENCE} {SENTENCE}<p><a href=/b>{SENTENCE}</a> {SENTENCE}
<ul><li>hay<li>leaves</ul></article><footer>Terms of use apply</footer>
"""


def reading(content, name="a.html"):
    [page] = find_files(write(".", {name: content}) / name, frozenset(DocumentKind))
    record = extract(Task(page, categories=frozenset({Category.READING})))
    values = record.optional.features[Category.READING]
    return {name.removeprefix("reading_"): value for name, value in values.items()}


def test_every_feature_of_a_page():
    assert reading(PAGE) == pytest.approx(
        {
            "words": 1 + 40 + 2,
            "share_pct": 100 * 43 / (43 + 3 + 4),
            "link_pct": 100 * 10 / 43,
            "sentence_length": 10,
            "word_length": 4.8,
            "lix": 10 + 20,
            "variety": 100 * 8 / 25,
            "headings": 1,
            "list_items": 2,
            "language": "en",
            "has_author": 1,
            "has_date": 0,
        }
    )


def test_plain_text_has_no_markup_to_measure():
    found = reading(f"{SENTENCE}\n{SENTENCE}", "a.txt")
    unknown = {"share_pct", "link_pct", "headings", "list_items", "has_author", "has_date"}
    assert {name for name, value in found.items() if value is None} == unknown | {"variety"}
    assert found["lix"] == 30


def test_variety_does_not_grow_with_length():
    short, long = (reading(f"{SENTENCE} " * times, "a.txt")["variety"] for times in (3, 300))
    assert short == long == 32


def test_an_abbreviation_or_a_decimal_point_ends_no_sentence():
    assert reading("Dr. J. Goat paid 3.50 for hay. It was good!", "a.txt")["sentence_length"] == 5.5


@pytest.mark.parametrize(
    ("sentence", "language", "lix"),
    [
        ("Die Ziegen klettern jeden Morgen auf die steilen Felsen hinauf.", "de", 10 + 20),
        ("Каждое утро козы поднимаются на самые крутые скалы этой долины.", "ru", 10 + 10),
        ("ヤギは毎朝、谷で最も険しい岩山に登ります。", "ja", None),
    ],
)
def test_other_languages(sentence, language, lix):
    found = reading(f"{sentence} " * 3, "a.txt")
    assert (found["language"], found["lix"]) == (language, lix)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<p class=byline>By the editors <time datetime=2025-03-04></time>"),
        (
            "a.html",
            '<script type="application/ld+json">{"author":"E","datePublished":"2025"}</script>'
            "<p>Words.",
        ),
        ("a.md", "---\nauthor: Editors\ndate: 2025-03-04\n---\nWords."),
        ("a.pdf", pdf(text("Words."), info=b"/Author (Editors) /CreationDate (D:20250304)")),
    ],
)
def test_an_author_and_a_date(name, content):
    found = reading(content, name)
    assert (found["has_author"], found["has_date"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.html", "<p>"), ("a.html", "<nav><a href=/>Home</a></nav>"), ("a.md", "![](a.png)")],
)
def test_without_main_content_every_feature_is_unknown(name, content):
    assert set(reading(content, name).values()) == {None}


COMMENTS = f"<div class=comments>{f'<div class=comment><p>{SENTENCE}</div>' * 4}</div>"


@pytest.mark.parametrize(
    ("page", "words"),
    [
        (f"<form id=aspnetForm>{COMMENTS}</form>", 40),
        (f"<h1>Goats</h1>{COMMENTS}<footer>Terms of use</footer>", 41),
        (f"<p>{SENTENCE}</p>{COMMENTS}", 50),
        (f"<form><article>{f'<p>{SENTENCE}' * 6}</article>{COMMENTS}</form>", 60),
    ],
)
def test_comments_are_the_main_content_of_a_thread_but_not_of_an_article(page, words):
    assert reading(page)["words"] == words


@pytest.mark.parametrize(
    ("prose", "length"),
    [
        ("Gov. Goat met Sen. Kid on Jan. 5. Gen. Ram saw Fig. 3 near Mt. Hope.", 8),
        (
            "Die Ziege kam am 3. Oktober bzw. etwas später. Sie frisst ca. drei Äpfel.",
            7,
        ),
        ("La Dra. Cabra vive en la montaña. El Sr. Chivo no come nunca queso.", 7),
        ('She said: "Goats climb. Sheep do not. Cows never try."', 10 / 3),
        ("Goats use ASP.NET daily. (They like it.) Sheep do not.", 11 / 3),
        ("Goats climb.[1][2] Sheep do not.[3]", 2.5),
        ("1. Goats\n\nThey climb\nsteep walls.", 4),
    ],
)
def test_where_sentences_end(prose, length):
    assert reading(prose, "a.txt")["sentence_length"] == pytest.approx(length)


@pytest.mark.parametrize(
    ("case", "words", "sentences"),
    [("text-counts/abbreviations.txt", 34, (2, 3)), ("text-counts/forum.html", 92, (8,))],
)
def test_titles_and_a_thread_in_a_form(case, words, sentences):
    path = shared(f"cases/{case}")
    found = reading(path.read_bytes(), path.name)
    assert found["words"] == words
    assert round(words / found["sentence_length"]) in sentences


HEADED = {
    "larger": text("Goats", 714, size=16) + text(SENTENCE),
    "bold": text("Goats", 714, font="B") + text(SENTENCE[:12]) + text(SENTENCE[13:], 686),
    "short": text("Goats", 714) + text(SENTENCE),
    "apart": text("Goats", 730) + text(SENTENCE[:3]) + text(SENTENCE[4:], 686),
    "turned": b"0 1 -1 0 792 0 cm " + text("Goats", 730) + text("The") + text(SENTENCE[4:], 686),
}


@pytest.mark.parametrize("heading", HEADED)
def test_a_pdf_reads_as_the_same_text_in_html(heading):
    as_pdf, as_html = reading(pdf(HEADED[heading]), "a.pdf"), reading(f"<h2>Goats</h2>{SENTENCE}")
    for found in (as_pdf, as_html):
        assert (found["words"], found["sentence_length"], found["lix"]) == (11, 10, 30)


def test_a_sentence_runs_on_past_the_headers_and_footers_of_a_pdf():
    parts = ["The mountain goats climb", "the steepest walls", "of the valley."]
    pages = [
        text("Goat News", 760) + text(part) + text(f"Page {number}", 30)
        for number, part in enumerate(parts, 9)
    ]
    found = reading(pdf(*pages), "a.pdf")
    assert (found["words"], found["sentence_length"]) == (10, 10)


def test_reading_is_added_to_stored_pages_and_kept_up_to_date():
    def words(**options):
        outcomes = relctx.extract_pages("p", jobs=1, **options)["outcome"].tolist()
        return outcomes, rows(relctx.query("select reading_words from reading_features"))

    write("p", {"a.html": PAGE})
    assert words() == (["extracted"], [])
    assert words(with_categories="reading") == (["extracted"], [(43,)])
    assert words(with_categories="reading") == words() == (["unchanged"], [(43,)])
    write("p", {"a.html": f"<p>{SENTENCE}"})
    assert words() == (["extracted"], [(10,)])


def test_a_page_that_is_nested_too_deeply_keeps_its_other_features():
    write("p", {"a.html": "<div>" * 3000 + "word"})
    [reason] = relctx.extract_pages("p", jobs=1, with_categories="reading")["reason"]
    assert "nested past the limit of 2,000" in reason
    sql = "select text_words, reading_words from features join reading_features using (page_id)"
    assert rows(relctx.query(sql)) == [(1, None)]
