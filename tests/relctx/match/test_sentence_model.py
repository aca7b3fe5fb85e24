"""`extract --with semantic`, with a synthetic model that gives each of a few words a vector."""

import math
import shutil

import huggingface_hub
import numpy as np
import pandas as pd
import pytest
from onnx import TensorProto, helper, numpy_helper, save
from tokenizers import Tokenizer, models, pre_tokenizers

import relctx
from relctx.contexts.data.loading import load_contexts
from relctx.contexts.prior.with_queries import line_candidates
from relctx.parallel import Workers
from relctx.study.plan import Plan
from relctx.study.storing import store_data
from relctx.study.study_file import StudyFile
from relctx_extractors.match.sentence_model import REVISION
from relctx_files import extras
from relctx_warehouse.connection import locate, reading
from support import rows, write

VECTORS = {"?": [0, 0], "goat": [1, 0], "kid": [1, 0], "car": [0, 1]}
JUDGED = pd.DataFrame({"query": "goat", "page": ["a.txt", "b.txt"], "relevant": [1, 0]})


def write_model(folder, vectors=VECTORS):
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(vectors)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "synthetic",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, None, 2])],
        [numpy_helper.from_array(np.array(list(vectors.values()), np.float32), "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    save(model, folder / "onnx" / "model_quantized.onnx")


@pytest.fixture(autouse=True)
def files(here, monkeypatch):
    write(here, {"texts/a.txt": "kid", "texts/b.txt": "kid car"})
    write_model(here / "tiny")
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", no_network)


def no_network(*_, **__):
    raise ConnectionError


def extract(with_categories="semantic", **options):
    relctx.extract_pages(
        "texts", include="text", with_categories=with_categories, jobs=1, **options
    )


def cosines():
    sql = "select query_cosine from match_features join pages using (page_id) order by name"
    return [cosine for (cosine,) in rows(relctx.query(sql))]


def used_features():
    with reading(locate(None)) as connection:
        return load_contexts(connection, (), False, None, "auto")[0].votes.item_features.names


def test_the_cosine_is_computed_only_on_request_and_then_stays_current(here):
    relctx.import_judgements(JUDGED)
    extract("text")
    assert cosines() == [None, None]
    assert "query_cosine" not in used_features()

    extract(sentence_model="tiny")
    assert cosines() == pytest.approx([1, math.sqrt(0.5)], abs=1e-6)
    assert "query_cosine" in used_features()
    assert rows(relctx.query("select sentence_model from match_settings")) == [("tiny",)]

    write(here, {"texts/b.txt": "car"})
    extract(())
    assert cosines() == [1, 0]
    relctx.import_judgements(JUDGED.assign(query="car"))
    assert cosines() == [0, 1]


def test_a_run_gets_the_cosines_of_pairs_that_were_not_judged():
    queries = pd.DataFrame({"topic": ["1", "2"], "query": ["goat", "car"]})
    relctx.import_judgements(JUDGED.drop(columns="query").assign(topic="1"), queries=queries)
    extract(sentence_model="tiny")
    with reading(locate(None)) as connection:
        votes = load_contexts(connection, (), False, None, "auto")[0].votes.only(["query_cosine"])
        pages = pd.Index(votes.corpus.pages["name"]).get_indexer(["b.txt", "gone", "a.txt"])
        lines = pd.DataFrame({"topic": "2", "page": pages})
        candidates, places = line_candidates(connection, "dataframe", lines, votes)
    assert places.tolist() == [0, -1, 1]
    assert candidates.match[:, 0] == pytest.approx([math.sqrt(0.5), 0], abs=1e-6)


def test_vectors_of_two_models_are_never_compared(here, caplog):
    extract(sentence_model="tiny")
    write_model(here / "tiny", VECTORS | {"kid": [0, 1]})
    relctx.import_judgements(JUDGED)
    assert "have changed" in caplog.text
    assert cosines() == [None, None]
    extract()  # The folder that was chosen before serves, and not the pinned model.
    assert cosines() == [0, 0]


def test_a_cosine_that_some_pages_lack_is_left_out(here, caplog):
    relctx.import_judgements(JUDGED)
    extract(sentence_model="tiny")
    shutil.rmtree(here / "tiny")
    write(here, {"texts/b.txt": "car"})
    extract(())
    assert cosines() == [1, None]
    assert "query_cosine" not in used_features()
    assert "query_cosine is left out" in caplog.text


@pytest.mark.parametrize("advice", ["[semantic]", "--sentence-model"])
def test_the_other_features_work_without_the_extra_or_a_network(monkeypatch, caplog, advice):
    if advice == "[semantic]":
        monkeypatch.setattr(extras, "find_spec", lambda name: name != "onnxruntime")
    relctx.import_judgements(JUDGED)
    extract()
    assert advice in caplog.text
    assert cosines() == [None, None]
    assert "query_bm25" in used_features()


def test_the_size_is_told_before_the_pinned_revision_is_downloaded(here, monkeypatch, caplog):
    def download(repository, name, revision):
        assert "24 MB" in caplog.text
        assert revision == REVISION
        return str(here / "tiny" / name)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    relctx.import_judgements(JUDGED)
    extract()
    assert cosines()[0] == 1


def test_a_study_file_gets_the_cosine_once_it_can_and_only_while_it_asks(here, monkeypatch):
    def store(categories):
        pages = f'[pages]\npaths = "texts"\ninclude = "text"\nwith = "{categories}"'
        write(here, {"study.toml": f'[judgements]\nfiles = "judged.csv"\n{pages}'})
        file = StudyFile.read("study.toml")
        store_data(Plan.of(file), locate(None), Workers(1, None))
        return cosines()[0]

    JUDGED.to_csv("judged.csv", index=False)
    assert store("semantic") is None
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, name, **__: f"tiny/{name}")
    assert store("semantic") == 1
    assert store("text") is None


def test_a_folder_without_a_model_is_refused(here):
    with pytest.raises(relctx.InputError, match="--with semantic"):
        extract("text", sentence_model="tiny")
    with pytest.raises(relctx.InputError, match=r"tokenizer\.json"):
        extract(sentence_model="texts")
    write(here, {"tiny/onnx/model_quantized.onnx": "not a model"})
    with pytest.raises(relctx.InputError, match="can be run"):
        extract(sentence_model="tiny")
    assert not (here / "relctx.duckdb").exists()
