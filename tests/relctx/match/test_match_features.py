"""The values of the category `match`, and that they stay current. All data is synthetic, except
where it is shared."""

import math
from pathlib import Path

import pandas as pd
import pytest

import relctx
from relctx_extractors.match.language import Language, likely_language
from relctx_extractors.match.words import measure_words
from support import rows, shared, write

TEXTS = {
    "texts/a.txt": "The goat eats hay. Goats like hills.",
    "texts/b.txt": "Cows eat grass",
    "texts/c.txt": "Nothing here",
}
STUDY = "topic,page,relevant\n1,a.txt,1\n1,b.txt,0\n2,b.txt,1\n1,c.txt,0\n"
QUERIES = "1\tthe goats eating\n2\tgrass\n"


def extract(path="texts", with_categories="text"):
    return relctx.extract_pages(path, include="text", with_categories=with_categories, jobs=1)


def stored(columns="* exclude (page_id, study)"):
    sql = f"select name, {columns} from match_features join pages using (page_id) order by all"
    return rows(relctx.query(sql))


def measured(query, text, language, title=None):
    pairs = pd.DataFrame({"query": [query], "page_id": [1]})
    return measure_words(pairs, [(1, title, text)], Language(language)).iloc[0]


def test_each_feature_has_the_value_worked_by_hand():
    documents = [
        (1, "Goat facts", TEXTS["texts/a.txt"]),
        (2, None, "Cows eat grass"),
        (3, "", "a b"),
    ]
    pairs = pd.DataFrame({"query": "the goats eating", "page_id": [1, 2, 3, 4]})
    found = measure_words(pairs, documents, Language("english"))

    def bm25(count, texts_with_word, length):  # Three texts, of 4 words on average.
        idf = math.log(1 + (3 - texts_with_word + 0.5) / (texts_with_word + 0.5))
        return idf * count / (count + 1.2 * (0.25 + 0.75 * length / 4))

    expected = [
        [1, 1 / 2, 1, 1 / 7, 3 / 7, bm25(2, 1, 7) + bm25(1, 2, 7)],
        [1 / 2, math.nan, 0, 1 / 3, 1 / 3, bm25(1, 2, 3)],
        [0, math.nan, 0, 1, 0, 0],
        [math.nan] * 6,
    ]
    for row, values in zip(found.to_numpy().tolist(), expected, strict=True):
        assert row == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize(
    ("language", "query", "text", "share"),
    [
        ("english", "Nietzsche", "It ends.Nietzsche’s book", 1),
        ("english", "to be or not", "not today", 1 / 4),
        ("english", "cat", "category", 0),
        ("english", "cafe\u0301 \ufb01sh", "😀 𝒳 fish café", 1),
        ("none", "the goats", "the goat", 1 / 2),
        ("german", "die Häuser", "Ein Haus", 1),
        ("french", "l'eau des chevaux", "Un cheval boit d'eau", 1),
        ("russian", "книги о кошках", "Книга", 1 / 2),
        ("turkish", "IŞIK İzmir", "ışık izmir", 1),
        ("chinese", "北京的大学", "我在北京工作", 1 / 2),
        ("none", "ภาษาไทย", "ภาษาอังกฤษ", 1 / 2),
    ],
)
def test_words_are_compared_by_the_rules_of_their_language(language, query, text, share):
    assert measured(query, text, language)["query_word_share"] == share


def test_a_phrase_needs_all_its_words_in_order():
    texts = ["Bank of England", "England of bank", "bank in England", "bank England"]
    found = [measured("bank of england", text, "english")["query_phrase"] for text in texts]
    assert found == [1, 0, 0, 0]


def test_no_words_give_no_values_in_a_query_and_no_match_in_a_text():
    assert measured("???", "goats", "english").isna().all()
    assert measured("goats", "", "english").dropna().tolist() == [0, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("english", "The goats are on the hill, and they eat what they find."),
        ("english", "goats hay hills"),
        ("german", "Die Ziegen sind auf dem Berg, und sie fressen, was sie finden."),
        ("spanish", "Las cabras están en el monte y comen lo que encuentran."),
        ("chinese", "山羊在山上，因为那里的草很多，但是水很少。"),
        ("none", "ภาษาไทยง่ายนิดเดียว"),
    ],
)
def test_the_language_is_recognised(language, text):
    assert likely_language([text]) == language


def test_the_order_of_the_commands_does_not_matter(here, monkeypatch):
    write(here, {**TEXTS, "study.csv": STUDY, "queries.tsv": QUERIES, "more/d.txt": "goats"})
    steps = [
        lambda: relctx.import_judgements("study.csv", queries="queries.tsv"),
        extract,
        lambda: extract("more"),
    ]
    results = []
    for number, order in enumerate([steps, steps[::-1], [steps[1], steps[0], steps[2]]]):
        monkeypatch.setenv("RELCTX_DB", f"{number}.duckdb")
        for step in order:
            step()
        results.append(stored("topic, query, query_word_share, query_bm25"))
    assert all(result == results[0] for result in results)
    assert [row[:4] for row in results[0]] == [
        ("a.txt", "1", "the goats eating", 1),
        ("b.txt", "1", "the goats eating", 0.5),
        ("b.txt", "2", "grass", 1),
        ("c.txt", "1", "the goats eating", 0),
    ]


def test_the_features_follow_texts_queries_and_removals(here):
    write(here, {**TEXTS, "study.csv": STUDY, "queries.tsv": QUERIES, "more/d.txt": "goats"})
    relctx.import_judgements("study.csv", queries="queries.tsv")
    extract(with_categories=())
    assert stored("query") == []
    assert set(extract()["outcome"]) == {"extracted"}
    assert set(extract()["outcome"]) == {"unchanged"}
    alone = stored("query_bm25")

    extract("more")  # Another text with "goat" makes that word count for less.
    assert stored("query_bm25")[0][1] < alone[0][1]
    relctx.remove_data(pages="more")
    assert stored("query_bm25") == alone

    write(here, {"texts/c.txt": "A goat eats"})
    extract(with_categories=())  # A page that has its text keeps it current.
    assert stored("query_word_share")[-1] == ("c.txt", 1)
    relctx.import_judgements("study.csv", queries="queries.tsv", language="None")
    assert stored("query_word_share")[-1] == ("c.txt", 0)
    relctx.import_judgements("study.csv")
    assert stored("query") == []


def test_removed_texts_and_queries_are_erased(here):
    write(here, {**TEXTS, "study.csv": STUDY, "texts/b.txt": "zqxjkvtext"})
    write(here, {"queries.tsv": "1\tgoat\n2\twvkqzjquery\n"})
    extract()
    relctx.import_judgements("study.csv", queries="queries.tsv")
    assert all(word in Path("relctx.duckdb").read_bytes() for word in (b"zqxjkv", b"wvkqzj"))
    relctx.remove_data(pages="texts/b.txt")
    assert b"zqxjkv" not in Path("relctx.duckdb").read_bytes()
    assert stored("topic") == [("a.txt", "1"), ("c.txt", "1")]
    relctx.remove_data(study="study")
    assert b"wvkqzj" not in Path("relctx.duckdb").read_bytes()


def test_a_row_has_its_own_query_or_else_its_topics(here):
    table = "topic,typed,page,relevant\n1,hay,a.txt,1\n1,cows,a.txt,1\n1,,b.txt,0\n,hay,c.txt,0"
    write(here, {**TEXTS, "study.csv": table, "queries.tsv": QUERIES})
    extract()
    relctx.import_judgements("study.csv", columns={"query": "typed"}, queries="queries.tsv")
    assert stored("topic, query, query_word_share") == [
        ("a.txt", "1", "cows", 0),
        ("a.txt", "1", "hay", 1),
        ("b.txt", "1", "the goats eating", 0.5),
        ("c.txt", None, "hay", 0),
    ]


def test_a_column_of_query_ids_is_not_taken_for_text(here):
    write(here, {**TEXTS, "study.csv": STUDY.replace("topic", "query"), "queries.tsv": QUERIES})
    extract()
    relctx.import_judgements("study.csv")
    assert stored("query") == []
    relctx.import_judgements("study.csv", queries="queries.tsv")
    assert stored("topic, query")[0] == ("a.txt", "1", "the goats eating")


def test_titles_and_main_texts_are_stored(here):
    story = "Goats climb steep hills and eat the hay that they find there. " * 6
    files = {
        "page.html": "<title>Goats &amp;\n hay</title><nav><a href=a>Menu</a></nav>"
        f"<article><h1>On goats</h1><p>{story}<img src=a.png></p></article><script>x</script>",
        "icon.html": "<p>Bare<svg><title>An icon</title></svg>",
        "note.md": "# A *note*\n\nSome text",
        "front.md": '---\ntitle: "Named: here"\n---\nSome text',
        "plain.txt": "One\nline\n\nTwo",
        "rows.jsonl": '{"id": "row", "title": "A row", "text": "Its text"}',
        "news.trec": "<DOC><DOCNO>news</DOCNO><HEADLINE>R&amp;D</HEADLINE><TEXT>Up</TEXT></DOC>",
    }
    extract(write(here / "all", files))
    assert rows(relctx.query("select name, title, text from page_texts order by name")) == [
        ("front.md", "Named: here", "Some text"),
        ("icon.html", None, "Bare"),
        ("news", "R&D", "R&D\nUp"),
        ("note.md", "A note", "A note\nSome text"),
        ("page.html", "Goats & hay", f"On goats\n{story.strip()}"),
        ("plain.txt", None, "One line\nTwo"),
        ("row", "A row", "A row\nIts text"),
    ]


def test_without_a_language_the_share_is_that_of_the_shared_labels():
    table = pd.read_csv(shared("data/llm-labels/passages.csv.gz"))
    expected = pd.read_csv(shared("data/llm-labels/page_features.csv"), index_col="page")
    # The reference splits a number such as 3.5, which is one word here.
    table = table[~table["query"].str.contains(r"\d")]
    documents = [(key, None, text) for key, text in table["passage"].items()]
    found = measure_words(table.assign(page_id=table.index), documents, Language("none"))
    shares = expected["query_word_share"][table["page"]].to_numpy()
    assert len(table) > 3500
    assert (abs(found["query_word_share"] - shares) < 1e-3).mean() > 0.99
