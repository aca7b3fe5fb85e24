"""Check each feature against a value worked out from its definition."""

import math
from collections import Counter

import pytest

import relctx
from support import png, rows, write

TAGS = (
    "b big font i small span strong u area center br div map hr li p table td tr th "
    "address form input label object script select meta"
).split()
ATTRIBUTES = (
    "style alt border color face bgcolor cellpadding title align size lang accesskey action "
    "method scrolling src checked media onload onunload onchange onsubmit onclick onmouseover "
    "onmouseout"
).split()
KEYWORDS = "email address tel updated search help sitemap contact contacts home languages".split()

# In these two pages the nth thing occurs n times, so that no two features can be confused.
MARKUP = "".join(
    [
        *(f"<{tag}></{tag}>" * n for n, tag in enumerate(TAGS, 1)),
        *(f"<q {attribute}=''></q>" * n for n, attribute in enumerate(ATTRIBUTES, 1)),
        "<h1></h1><h2></h2><h3></h3><h4></h4><h5></h5><H6></H6><header></header>",
    ]
)
WORDS = "".join(
    f"{word.title()} " * 20 + f"<a href=x>{word}</a> " * n for n, word in enumerate(KEYWORDS, 1)
)
TEXT = "<title>no</title><p>The the THE USA 2024 A4 <a href=x>Go go NOW r2d2</a>"
VISUAL = """<style>body { color: #0000f0; background: #fe0 url(tile.png) }</style>
<link rel=stylesheet href=gone.css><link rel=icon href=a.png>
<div background=strip.png style="background-image: url('tile.png')"><img src=a.png></div>
<div><img src=a.png width=1992 height=884></div><div><img src=gone.png></div>"""
ASSETS = {"a.png": png(200, 84), "tile.png": png(10, 20), "strip.png": png(30, 60)}
LINKS = """<a href=/about>1</a> <a href="https://a.org/b.PHP?q=x.pdf">2</a> <a href=f.pdf>3</a>
<a href=http://b.com/>4</a> <a href=//c.net/x.html>5</a> <a href=http://b.com/x.zip>6</a>
<a href=http://sub.a.org/>7</a> <a href=MAILTO:x@a.org>8</a> <a href="javascript:f()">9</a>
<a href=ftp://a.org/x>10</a> <a name=top>no</a> <area href=/x><area href=/y><area nohref>"""

# The text's ten words: "the" three times, "go" twice, and five others once.
TEXT_ENTROPY = -(0.3 * math.log2(0.3) + 0.2 * math.log2(0.2) + 5 * 0.1 * math.log2(0.1))
# Margins of 8; image rows of 84 and 884, and a line of 18 for the image of unknown size.
WIDTH, HEIGHT = 8 + 1992, 8 + 84 + 884 + 18 + 8
# links.html points to one of the other two pages that have a URL, and those two point nowhere.
# If x is the rank of each page without in-links, the target has x + 0.85x; and the mean is 1.
RANK = 3 / (1 + 1 + 1.85)
# Its host points to both other hosts, which each get x + 0.85x / 2.
HOST_RANK = 3 / (1 + 1.425 + 1.425)

EXPECTED = {
    "markup.html": {
        **{f"tag_{tag}": n for n, tag in enumerate(TAGS, 1)},
        **{f"attr_{attribute}": n for n, attribute in enumerate(ATTRIBUTES, 1)},
        "tag_heading": 6,
    },
    "words.html": {
        **{f"word_{word}": 20 + n for n, word in enumerate(KEYWORDS, 1)},
        **{f"anchor_word_{word}": n for n, word in enumerate(KEYWORDS, 1)},
    },
    "text.html": {
        "text_words": 10,
        "text_distinct_words": 7,
        "text_digits": 7,
        "text_upper_words": 3,
        "text_entropy": TEXT_ENTROPY,
        "text_entropy_pct": 100 * TEXT_ENTROPY / math.log2(7),
        "anchor_words": 4,
        "anchor_distinct_words": 3,
        "anchor_digits": 2,
        "anchor_upper_words": 1,
        "anchor_entropy": 1.5,
        "anchor_entropy_pct": 100 * 1.5 / math.log2(3),
        "page_length": len(TEXT),
        "pagerank": 1.85 * RANK,
        "host_pagerank": 1.425 * HOST_RANK,
    },
    "visual.html": {
        "stylesheets": 2,
        "page_width": WIDTH,
        "page_height": HEIGHT,
        "page_area_pct": 100 * WIDTH * HEIGHT / (1280 * 800),
        "images": 3,
        "image_area_pct": 100 * (200 * 84 + 1992 * 884) / (WIDTH * HEIGHT),
        "image_bytes": len(ASSETS["a.png"]),
        "image_mean_width": (200 + 1992) / 2,
        "image_mean_height": (84 + 884) / 2,
        "bg_images": 2,
        "bg_image_area_pct": 100 * (10 * 20 + 30 * 60) / (WIDTH * HEIGHT),
        "bg_image_bytes": len(ASSETS["tile.png"]) + len(ASSETS["strip.png"]),
        "bg_image_mean_width": 20,
        "bg_image_mean_height": 40,
        "color_foreground": "blue",
        "color_background": "yellow",
    },
    "links.html": {
        "links": 10,
        "mail_links": 1,
        "in_host_links": 3,
        "out_host_links": 4,
        "html_links": 5,
        "non_html_links": 2,
        "url_levels": 3,
        "url_domain": "org",
        "pagerank": RANK,
        "host_pagerank": HOST_RANK,
        "area_links": 2,
    },
}
URLS = """file,url
links.html,http://www.a.org/x//y/z.html
text.html,https://www.b.com
words.html,http://c.net/elsewhere
"""


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    sources = dict(zip(EXPECTED, (MARKUP, WORDS, TEXT, VISUAL, LINKS), strict=True))
    folder = write(tmp_path_factory.mktemp("pages"), {**sources, **ASSETS, "urls.csv": URLS})
    relctx.extract_pages(folder, db=folder / "x.duckdb", urls=folder / "urls.csv")
    return relctx.query("select * from features", db=folder / "x.duckdb").set_index("name")


@pytest.mark.parametrize(
    ("page", "feature"), [(page, feature) for page in EXPECTED for feature in EXPECTED[page]]
)
def test_value(features, page, feature):
    assert features.loc[page, feature] == pytest.approx(EXPECTED[page][feature])


def test_every_feature_has_a_worked_value():
    catalogue = relctx.feature_catalogue()
    assert set(catalogue["name"]) == {name for values in EXPECTED.values() for name in values}
    assert Counter(catalogue["category"]) == {
        "text": 13,
        "visual": 16,
        "vis_tag": 17,
        "layout": 14,
        "structure": 10,
        "other": 22,
        "other_tag": 24,
    }


def test_a_page_without_a_url_has_nulls_and_not_zeros(features):
    unknown = features.loc[
        ["visual.html"], ["url_levels", "pagerank", "host_pagerank", "url_domain"]
    ]
    assert rows(unknown) == [(None, None, None, None)]
