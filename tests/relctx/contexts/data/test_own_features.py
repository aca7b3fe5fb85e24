from pathlib import Path

import numpy as np
import pytest

import relctx
from relctx.contexts.data.loading import load_contexts
from relctx_warehouse.connection import reading
from support import mentions, rows, write


def documents(by=()):
    """For each group: each page's name, to its own features."""
    with reading(Path("relctx.duckdb")) as connection:
        context = load_contexts(connection, by, False, None, "content")[-1]
    found = {}
    for group in context.groups:
        dataset, items, _ = context.votes.of_group(group)
        values = np.where(np.isnan(dataset.values), None, dataset.values).tolist()
        names = context.votes.corpus.pages["name"].iloc[items.pages]
        found[group.label["group"]] = {
            n: dict(zip(dataset.names, v, strict=True)) for n, v in zip(names, values, strict=True)
        }
    return found


def test_a_judgements_features_are_averaged_within_its_group(here):
    table = "page;grade;g;Dwell Time;saved\n"
    table += "a;1;x;1,5;yes\na;1;x;2,5;no\na;1;x;;no\na;1;y;9;no\nb;0;x;NA;\n"
    relctx.import_judgements(write(here, {"s.csv": table}) / "s.csv", features=["Dwell Time,saved"])
    assert documents("g") == {
        "x": {"a": {"dwell_time": 2, "saved": 1 / 3}, "b": {"dwell_time": None, "saved": None}},
        "y": {"a": {"dwell_time": 9, "saved": 0}},
    }
    assert set(relctx.context_groups(all_contexts=True)["context"]) == {"all", "g"}


def test_page_features_follow_the_page_under_any_of_its_ids(here, caplog):
    files = {
        "web/a.html": "<link rel=canonical href=http://x.org/a>",
        "web/b.html": "<img>",
        "web/c.html": "c",
        "s.csv": "page,grade\na,1\nb.html,0\nc,0",
        "own.csv": "page,images,genre\nhttps://x.org/a/,7,News\nweb/b.html,,blog\ngone,1,news",
    }
    write(here, files)
    relctx.import_judgements("s.csv", page_features="own.csv")
    relctx.extract_pages("web")
    found = {
        name: [values[f] for f in ("images", "own_images", "genre")]
        for name, values in documents()["all"].items()
    }
    assert found == {"a.html": [0, 7, 0], "b.html": [1, None, 1], "c.html": [0, None, None]}
    assert mentions(caplog.text, "1 of 3", "no row", "--page-features", "c.html")


def test_without_pages_a_url_still_names_its_id(here):
    files = {
        "s.csv": "page,url,grade\nd1,http://x.org/1,1\nd2,http://x.org/2,0",
        "own.csv": "url,size,genre\nhttps://x.org/1/,7,news\nhttp://x.org/2,8,NA",
    }
    relctx.import_judgements(write(here, files) / "s.csv", page_features="own.csv")
    assert documents()["all"] == {"d1": {"genre": 0, "size": 7}, "d2": {"genre": None, "size": 8}}


def test_own_categories_stand_beside_the_seven(stored_study, cli):
    lines = (stored_study / "study.csv").read_text().splitlines()
    dwell = [f"{line},{10 * int(line.split(',')[1]) + n % 7}" for n, line in enumerate(lines[1:])]
    described = "page,noise\n" + "".join(f"{n}.html,{n * 11 % 13}\n" for n in range(60))
    write(
        stored_study, {"study.csv": "\n".join([lines[0] + ",dwell", *dwell]), "own.csv": described}
    )
    cli("import", "study.csv", "--feature", "dwell", "--page-features", "own.csv")
    out = cli("contexts", "--by", "phase", "--repeats", 2, "--jobs", 1).out
    assert max(map(len, out.splitlines())) <= 100
    assert "group docs custom interaction" in " ".join(out.split())
    late = relctx.query("select category, significant from context_gains where \"group\" = 'late'")
    assert list(late["category"][7:]) == ["custom", "interaction", "combined"]
    assert list(late["significant"][7:]) == [False, True, True]


def test_a_gain_that_only_shows_how_often_a_page_was_judged_is_not_significant(here, cli):
    """Relevant pages are judged twenty times and others once. Only `real` depends on the grade."""
    rng = np.random.default_rng(0)
    lines = [
        f"{page},{page % 2},{rng.normal():.3f},{rng.normal(8 * (page % 2)):.3f}"
        for page in range(200)
        for _ in range(20 if page % 2 else 1)
    ]
    write(here, {"s.csv": "\n".join(["page,grade,noise,real", *lines])})
    for feature, is_real in (("noise", False), ("real", True)):
        relctx.import_judgements("s.csv", features=feature)
        out = cli("contexts", "--repeats", 2, "--features", feature).out
        assert "how often it was judged" in out
        assert ("Significant held-out gains" in out) == is_real
        stored = relctx.query("from context_gains where run_id = (select max(run_id) from runs)")
        assert (stored["ci_low"] > 0).all()
        assert (stored[["significant", "thesis_significant"]] == is_real).all(axis=None)
        page = relctx.write_report().read_text("utf-8")
        assert ("how often a page was judged" in page) != is_real


@pytest.mark.parametrize(
    ("options", "described", "message"),
    [
        ({"features": "nope"}, "", "Give --feature one of: dwell"),
        ({"features": "dwell"}, "", 'line 3: in the column dwell, "long" is not a number'),
        ({"features": "grade"}, "", "holds the relevance"),
        ({"page_features": "own.csv"}, "name,x\na,1", "one of the columns page"),
        ({"page_features": "own.csv"}, "page,x\na,1\nb,2\nc,3o", 'line 4: .*"3o" is not a number'),
        ({"page_features": "own.csv"}, "page,x\na,45%\nb,5%", 'line 2: .*"45%" is not a number'),
        ({"page_features": "own.csv"}, "page,x\na,1 200\nb,900", '"1 200" is not a number'),
        ({"page_features": "own.csv"}, "page;x\na;1.200\nb;9,5", 'point in "1.200" could mark'),
        ({"page_features": "own.csv"}, "page,x\na,1\na,1\na,2", 'line 4: "a" has another x'),
    ],
)
def test_bad_features_are_refused(here, options, described, message):
    write(here, {"s.csv": "page,grade,dwell\na,1,3\nb,0,long", "own.csv": described})
    with pytest.raises(relctx.InputError, match=message):
        relctx.import_judgements("s.csv", **options)


def test_two_ids_of_one_page_may_not_disagree(here):
    write(here, {"web/a.html": "", "s.csv": "page,grade\na,1", "own.csv": "page,x\na,1\na.html,2"})
    relctx.extract_pages("web")
    relctx.import_judgements("s.csv", page_features="own.csv")
    assert rows(relctx.query("select page_id, number from custom_features order by 2")) == [
        (1, 1),
        (1, 2),
    ]
    with pytest.raises(relctx.InputError, match=r"\ba and a\.html\b.*one page.*differ.* x\b"):
        relctx.context_gains()
