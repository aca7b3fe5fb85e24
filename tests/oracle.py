"""Chromium as the judge of what the static reader should find."""

from importlib.resources import files

from playwright.sync_api import sync_playwright

from relctx_extractors.style.colors import nearest_basic
from support import CHROMIUM, write


def measured_by_chromium(folder, pages):
    """The colours and image sizes of each page, opened as a local file in `folder`."""
    script = files("relctx_extractors.rendering").joinpath("measure.js").read_text("utf-8")
    results = []
    with sync_playwright() as driver:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=flags)
        tab = browser.new_page(viewport={"width": 1280, "height": 800}, java_script_enabled=False)
        for number, html in enumerate(pages):
            write(folder, {f"{number}.html": html})
            tab.goto((folder / f"{number}.html").as_uri())
            found = tab.evaluate(script, {})
            colors = nearest_basic(found["foreground"]), nearest_basic(found["background"])
            results.append({"colors": colors, "images": found["images"]})
    return results
