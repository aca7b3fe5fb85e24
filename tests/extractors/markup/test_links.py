import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relctx_extractors import urls
from relctx_extractors.pagerank import pagerank
from support import features_of

COUNTS = ("links", "in_host_links", "out_host_links", "html_links", "non_html_links")
MIXED = "<a href=a.html></a><a href=http://a.org/></a><a href=http://www.a.org/b.gif></a>"


@pytest.mark.parametrize(
    ("html", "url", "counts"),
    [
        (MIXED, None, (3, 1, 2, 2, 1)),
        (MIXED, "http://a.org/", (3, 3, 0, 2, 1)),
        (MIXED + "<base href=http://a.org/>", None, (3, 3, 0, 2, 1)),
        (MIXED + "<base href=http://b.org/>", "http://a.org/", (3, 2, 1, 2, 1)),
        (MIXED + '<a href="http://[broken">', "http://a.org/", (4, 3, 0, 2, 1)),
        (
            "<a href=' HTTP://A.ORG:8080/v1.2/x.jsp;id=1.5'><a href=#top><a href>",
            "http://a.org/",
            (3, 3, 0, 3, 0),
        ),
        ("<a href=x><a href=x>", "gopher://a.org/", (2, 2, 0, 2, 0)),
    ],
)
def test_link_counts(here, html, url, counts):
    features = features_of(here, html, url)
    assert tuple(features[name] for name in COUNTS) == counts


@pytest.mark.parametrize(
    ("url", "levels", "domain"),
    [
        ("http://bbc.co.uk", 0, "uk"),
        ("WWW.A.COM/a/b/?c=/d", 2, "com"),
        ("http://192.0.2.1/a", 1, None),
    ],
)
def test_url_features(here, url, levels, domain):
    features = features_of(here, "", url)
    assert (features["url_levels"], features["url_domain"]) == (levels, domain)


@pytest.mark.parametrize(
    ("html", "url"),
    [
        (
            "<!-- saved from url=(0015)http://a.org/s --><link rel=canonical href=http://a.org/c>",
            "http://a.org/s",
        ),
        (
            "<!-- saved from url=(0014)about:internet --><link rel=canonical href=http://a.org/c>",
            "http://a.org/c",
        ),
        ("<base href=http://a.org/><link rel=canonical href=c>", "http://a.org/c"),
        ("<link rel=canonical href=/c>", None),
    ],
)
def test_a_page_may_give_its_own_url(here, html, url):
    assert features_of(here, html)["url"] == url


def test_pagerank_of_a_star():
    # leaf = 0.15 + 0.85 * hub / 3, and hub + 3 * leaf = 4.
    leaf = (0.15 + 0.85 * 4 / 3) / 1.85
    hub, *leaves = pagerank(4, [0, 0, 0, 1, 2, 3], [1, 2, 3, 0, 0, 0])
    assert hub == pytest.approx(4 - 3 * leaf, rel=1e-7)
    assert leaves[0] == leaves[1] == leaves[2] == pytest.approx(leaf, rel=1e-7)


def test_pagerank_equals_networkxs_with_repeated_edges_and_dead_ends():
    edges = np.random.default_rng(0).integers([20, 30], size=(150, 2))
    graph = nx.empty_graph(32, nx.DiGraph)
    graph.add_edges_from(edges.tolist())
    expected = [32 * score for score in nx.pagerank(graph, tol=1e-15, max_iter=1000).values()]
    assert pagerank(32, *edges.T) == pytest.approx(expected, rel=1e-7)


PIECES = "http:// https:// / // /. . .. a.org 0x1 1 xn--a.de b-c :80 @ ? # % %2e A _ ; ~ ' \\ é"


@settings(max_examples=1000)
@given(
    st.sampled_from(["", "/", "http://a.org", "https://www.a.", "http://"]),
    st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=5).map("".join),
    st.sampled_from([None, "http://a.org/b/c?d", "https://u@a.org:8/", "ftp://a.org/"]),
)
def test_the_shortcut_for_plain_urls_agrees_with_the_parser(start, rest, base):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(urls, "_PLAIN", re.compile("(?!)"))
        parsed = urls.resolve(start + rest, base)
    assert urls.resolve(start + rest, base) == parsed


@pytest.mark.parametrize(("written", "path"), [("//.", "//"), ("/b/..", "/"), ("/b/./c", "/b/c")])
def test_dot_segments_are_resolved(written, path):
    assert urls.resolve("http://a.org" + written).path == path
