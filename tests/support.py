"""Helpers for the tests."""

import io
import os
import re
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from relctx_extractors.extraction import PageRecord, Task, extract
from relctx_extractors.rendering import Renderer
from relctx_extractors.sources.folders import find_files

PROJECT = Path(__file__).parent.parent
CHROMIUM = Renderer.find(os.environ.get("RELCTX_CHROMIUM"), None).program
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


def blocks(name, language):
    """The code blocks of a page of the manual."""
    found = re.findall(rf"```{language}\n(.*?)```", (PROJECT / name).read_text("utf-8"), re.DOTALL)
    assert found
    return found


@contextmanager
def opened(path, width=1200):
    """A file in Chromium. It must ask for nothing else, and cause no error."""
    with sync_playwright() as driver:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=flags)
        page = browser.new_page(viewport={"width": width, "height": 800})
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(Path(path).absolute().as_uri())
        yield page
        assert events == [page.url]


def shared(relative):
    """Third-party data, which a clone lacks. With RELCTX_SHARED set, its absence is a failure."""
    root = os.environ.get("RELCTX_SHARED")
    path = Path(root or PROJECT.parent / "shared").absolute() / relative
    if not path.exists():
        (pytest.fail if root else pytest.skip)(f"needs third-party data: {relative}")
    return path


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(folder)


def png(width, height):
    data = io.BytesIO()
    Image.new("RGB", (width, height)).save(data, "PNG")
    return data.getvalue()


def features_of(folder, html, url=None, assets=None, name="page.html"):
    """The features of one page, but for PageRank, and its encoding."""
    write(folder, {name: html, **(assets or {})})
    [page] = (each for each in find_files(folder) if each.place.name == name)
    record = extract(Task(page, url))
    assert isinstance(record, PageRecord), record
    extras = {"encoding": record.encoding, "url": record.links.url}
    return record.features | record.links.features | extras


def rows(frame):
    """A DataFrame as a list of tuples, with None for missing values."""
    return [
        tuple(None if pd.isna(value) else value for value in row)
        for row in frame.itertuples(index=False)
    ]


def read_uci(name):
    """A dense ARFF file as a DataFrame, in which nominal columns keep their declared values."""

    def cells(line):
        return [cell.strip().strip("'") for cell in re.findall(r"\s*'[^']*'|[^,]+", line)]

    lines = [line.strip() for line in shared(f"data/uci/{name}.arff").read_text().splitlines()]
    lines = [line for line in lines if line and not line.startswith("%")]
    kinds = [re.search(r"\{(.*)\}", line) for line in lines if line.lower().startswith("@attr")]
    text = pd.DataFrame([cells(line) for line in lines if not line.startswith("@")])
    text = text.mask(text == "?")
    return pd.DataFrame(
        {
            j: pd.Categorical(text[j], cells(kind[1])) if kind else text[j].astype(float)
            for j, kind in enumerate(kinds)
        }
    )
