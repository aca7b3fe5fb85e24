"""Chromium as the judge of what the static reader should find."""

from importlib.resources import files

from playwright.sync_api import sync_playwright

from relctx_extractors.style.colors import nearest_basic
from support import CHROMIUM, write


def measured_by_chromium(folder, pages):
    """The colours and image sizes of each page, opened as a local file in `folder`.

    Each page gets a frame of the window's size, which loads far sooner than a tab does. It also
    gets its own copy of the folder's files, since of a `srcset` Chromium prefers a cached image.
    """
    script = files("relctx_extractors.rendering").joinpath("measure.js").read_text("utf-8")
    saved = {
        file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }
    for number, html in enumerate(pages):
        write(folder / str(number), saved | {"page.html": html})
    frames = (
        f"<iframe name={number} src={number}/page.html width=1280 height=800></iframe>"
        for number in range(len(pages))
    )
    write(folder, {"frames.html": "".join(frames)})
    with sync_playwright() as driver:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=flags)
        tab = browser.new_page(viewport={"width": 1280, "height": 800}, java_script_enabled=False)
        tab.goto((folder / "frames.html").as_uri(), timeout=0)
        measured = [tab.frame(str(number)).evaluate(script, {}) for number in range(len(pages))]
    return [
        {
            "colors": (nearest_basic(found["foreground"]), nearest_basic(found["background"])),
            "images": found["images"],
        }
        for found in measured
    ]
