"""`import --queries`. The topics are synthetic, in the forms of TREC's files."""

import gzip

import pandas as pd
import pytest

import relctx
from relctx_studies.importing.options import Options
from relctx_studies.importing.reading import read_study
from support import rows, write

JUDGED = pd.DataFrame({"topic": ["51", "52"], "page": ["a", "b"], "relevant": [1, 0]})
EXPECTED = [("51", "goats: R&D, hay"), ("52", "Käse")]
FORMS = {
    "bare.tsv": "51\tgoats: R&D, hay\n52\tKäse\n",
    "bare.tsv.gz": gzip.compress("51\tgoats: R&D, hay\r\n52\tKäse".encode()),
    "saved.csv": "51.0;;goats: R&D, hay\n52.0;;Käse\n",
    "named.csv": 'Query,notes,QID\n"goats: R&D, hay",x,51\nKäse,y,52\nKäse,z,52\n',
    "beir.jsonl": '{"_id": "51", "text": "goats: R&D, hay"}\n{"_id": "52", "text": "Käse"}\n',
    "first.txt": "<top>\n<head> Tipster Topic Description\n<num> Number: 051\n<dom> Domain: Farms\n"
    "<title> Topic: goats: R&D,\nhay\n\n<desc> Description:\nMore\n</top>\n"
    "<top>\n<num> Number: 052\n<title> Topic: Käse\n<desc> Description:\nMore\n</top>\n",
    "closed.txt": "<top>\n<num> Number: 51 </num>\n<title>\ngoats: R&amp;D, hay\n</title>\n</top>\n"
    "<top lang='de'><num>52</num><DE-title>Käse</DE-title></top>",
    "web.xml": '<?xml version="1.0" encoding="ISO-8859-1"?>\n<webtrack2010><!-- A comment -->\n'
    '<topic number="51" type="faceted"><query>goats: R&amp;D, hay</query><description>More'
    '</description><subtopic number="1" type="inf">Other</subtopic></topic>\n'
    '<topic number="52" type="ambiguous"><query>Käse</query></topic></webtrack2010>',
}


def read(source, judged=JUDGED):
    return rows(read_study(judged, "study", Options(queries=source))[0].queries)


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_queries(here, name):
    assert read(write(here, FORMS) / name) == EXPECTED


def test_a_data_frame_serves():
    assert read(pd.DataFrame(EXPECTED, columns=["topic", "query"])) == EXPECTED


def test_queries_that_look_like_headers_or_have_quotes_are_kept(here):
    write(here, {"q.tsv": '51\tquery\n52\t"big" goats\n52\ttitle\n9\tunjudged'})
    assert read("q.tsv") == [
        ("51", "query"),
        ("52", '"big" goats'),
        ("52", "title"),
        ("9", "unjudged"),
    ]


def test_a_topics_own_spelling_comes_first(here):
    write(here, {"q.tsv": "1\tgoats\n01\thay"})
    assert read("q.tsv", JUDGED.assign(topic=["1", "01"])) == [("1", "goats"), ("01", "hay")]


def test_a_topic_without_a_query_is_named(here, caplog):
    assert read(write(here, {"q.tsv": "51\tgoats\n52\t"}) / "q.tsv") == [("51", "goats")]
    assert "1 of the study's 2 topics: 52" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("7\tgoats\n8\thay", r'"7".*51, 52'),
        ("51\ten\tgoats\n52\ten\thay", "told apart"),
        ("topic,query\n51,goats\n,hay", "line 3.*no topic"),
        ("<top><num>51<title>goats</top>\n<top><title>hay</top>", "line 2.*no topic"),
        ("<top><num>51<desc>goats</top>", "no query"),
        ("<topics>\n<topic number='51'><query>goats</topic>", "line 2.*XML"),
        ("<html></html>", "no <top>"),
        ("", "empty"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_stored(here, content, cause):
    write(here, {"queries": content})
    with pytest.raises(relctx.InputError, match=cause):
        relctx.import_judgements(JUDGED, queries="queries")
    assert not (here / "relctx.duckdb").exists()


def test_the_study_needs_topics_and_a_known_language():
    with pytest.raises(relctx.InputError, match="--column topic="):
        read(pd.DataFrame(EXPECTED), JUDGED.drop(columns="topic"))
    with pytest.raises(relctx.InputError, match="german"):
        relctx.import_judgements(JUDGED, language="de")
