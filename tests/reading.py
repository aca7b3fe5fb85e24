"""A small synthetic site, and a way to read saved pages without a warehouse."""

import tempfile
from pathlib import Path

from relctx_extractors.extraction import Task, extract
from relctx_extractors.kinds import HTML_ONLY
from relctx_extractors.records import PageRecord
from relctx_extractors.sources.inventory import Inventory
from support import png, write

HTML = "<link rel=stylesheet href=css/s.css><p>one two<img src='a b.png'>"
CSS = "body { background: red url(../back.png) }"
FILES = {"d/p.html": HTML, "d/css/s.css": CSS, "d/a b.png": png(30, 20), "d/back.png": png(7, 5)}
URL = "http://x.org/d/p.html"
SITE = {
    URL: ("text/html", HTML),
    "http://x.org/d/css/s.css": ("text/css", CSS),
    "http://x.org/d/a%20b.png": ("image/png", png(30, 20)),
    "http://x.org/d/back.png": ("image/png", png(7, 5)),
}


def read(folder, files, included=HTML_ONLY, **survey):
    """Each page's record, and each problem's reason, by name."""
    inventory = Inventory([write(folder / "given", files)], included)
    inventory.survey(inventory.containers, Path(tempfile.mkdtemp(dir=folder)), **survey)
    results = [*inventory.problems, *(extract(Task(page)) for page in inventory.pages())]
    pages = {each.location.name: each for each in results if isinstance(each, PageRecord)}
    assert len(pages) == sum(isinstance(each, PageRecord) for each in results)
    problems = {
        each.location.name: each.reason for each in results if not isinstance(each, PageRecord)
    }
    return pages, problems


def words(pages):
    return {name: page.features["text_words"] for name, page in pages.items()}


def loose_features(folder):
    """The features of the site's page when it is saved as plain files."""
    features = read(folder / "loose", FILES)[0]["d/p.html"].features
    from_assets = ("color_background", "image_mean_width", "bg_image_mean_width")
    assert [features[name] for name in from_assets] == ["red", 30, 7]
    return features
