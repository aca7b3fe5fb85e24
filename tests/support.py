"""Helpers for the tests."""

import io
import json
import os
import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from relctx.experiments.datasets.tables import read_dataset
from relctx_extractors.extraction import Task, extract
from relctx_extractors.records import PageRecord
from relctx_extractors.rendering.renderer import Renderer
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


def mentions(text, *facts):
    """Whether one line of a text holds all of the facts, in this order."""
    return re.search(".*".join(map(re.escape, facts)), text) is not None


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
    [page] = (each for each in find_files(folder) if each.location.name == name)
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
    """The features and the classes of a UCI data set."""
    table, target = read_dataset(shared(f"data/uci/{name}.arff"), None)
    return table, table.pop(target)


def weka_output(dataset):
    return json.loads(shared(f"reference/weka/{dataset}.json").read_text())


def dependent_table(seed, rows=60, features=5):
    """Synthetic codes in which features depend on the class and on their neighbours."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 3, rows)
    X = rng.integers(0, 3, (rows, features))
    for j in range(features):
        copied = y if j % 2 == 0 else (X[:, j - 1] + y * (j == 3)) % 3
        X[:, j] = np.where(rng.random(rows) < 0.5, copied, X[:, j])
    return X, y
