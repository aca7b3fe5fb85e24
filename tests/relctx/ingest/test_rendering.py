import socket

import pandas as pd
import pytest

import relctx
from relctx_warehouse.connection import reading, writing
from relctx_warehouse.pages import page_features
from saving import mhtml, record
from support import mentions, needs_chromium, png, rows, write

HTML = """<!doctype html><link rel=stylesheet href=s.css><div></div>
<img src=a.png><img src=a.png hidden><img src=unsaved.png alt="some words">
<script>document.body.style.height = "9000px"</script>"""
CSS = """html { background: white } body { margin: 0; background: oklch(45% 0.31 264); color: #fe0 }
div { width: 1500px; height: 1900px }
img[src="a.png"]:not([hidden]) { display: block; width: 200px }
img[alt] { position: absolute; top: 0 }"""
SITE = {"p": ("text/html", HTML), "s.css": ("text/css", CSS), "a.png": ("image/png", png(20, 10))}


def select(sql):
    return rows(relctx.query(sql))


@needs_chromium
def test_sizes_and_colours_come_from_the_saved_assets_with_scripts_off(here):
    files = {f"in folder/{name}": content for name, (_, content) in SITE.items()}
    files["in folder/p"] = HTML.replace("<link", "<base href=http://x.org/><link")
    files["a.warc"] = b"".join(
        record(f"https://x.org/{name}", content, media) for name, (media, content) in SITE.items()
    )
    parts = {"http://x.org/p": ("text/html", HTML.replace("s.css", "cid:s@x"))}
    files["a.mhtml"] = mhtml(
        parts | {"cid:s@x": SITE["s.css"], "http://x.org/a.png": SITE["a.png"]}
    )
    relctx.extract_pages(write(here / "web", files), render=True)
    found = select("""
        select layout, page_width, page_height, images, image_mean_width, image_mean_height,
               round(image_area_pct, 6), color_foreground, color_background
        from features join pages using (page_id)
    """)
    area = round(100 * 200 * 100 / (1500 * 2000), 6)
    assert found == [("rendered", 1500, 2000, 3, 200, 100, area, "yellow", "blue")] * 3


@needs_chromium
def test_rendering_reaches_no_server_and_no_file_outside_the_folder(here):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        port = server.getsockname()[1]
        secret = here / "outside.css"
        references = [f"http://{host}:{port}/x" for host in ("127.0.0.1", "localhost")]
        references += [
            secret.as_uri(),
            "../outside.css",
            "%2e%2e/outside.css",
            str(secret),
            "link.css",
        ]
        markup = "".join(
            f"""<link rel=stylesheet href={to}><link rel=preconnect href={to}>
            <link rel=prefetch href={to}><link rel=icon href={to}><script src={to}></script>
            <style>@import "{to}"; @font-face {{ font-family: f; src: url({to}) }}
            p {{ background: url({to}); font-family: f }}</style>
            <p>x<img src={to}><iframe src={to}></iframe><object data={to}></object>
            <video src={to} autoplay></video><meta http-equiv=refresh content="0;url={to}">"""
            for to in references
        )
        html = f"<!doctype html><link rel=stylesheet href=inside.css>{markup}"
        files = {"p.html": html, "inside.css": "body { color: red }"}
        files["a.warc"] = record(references[0], html.replace("inside.css", "/y.css"))
        write(here, {"outside.css": "body { background: red }"})
        (write(here / "web", files) / "link.css").symlink_to(secret)

        relctx.extract_pages("web", render=True)
        with pytest.raises(BlockingIOError):
            server.accept()
        with socket.create_connection(("127.0.0.1", port)):  # The server would have noticed.
            server.accept()[0].close()
    sql = (
        "select layout, color_foreground, color_background from features join pages using (page_id)"
    )
    assert sorted(select(sql)) == [("rendered", "black", "white"), ("rendered", "red", "white")]


@needs_chromium
def test_a_page_out_of_time_is_estimated(here):
    write(here, {"web/a": "<p>a", "web/b": "<p>b"})
    relctx.extract_pages("web", render=True, render_timeout=0.001)
    assert select("select distinct layout from pages") == [("estimated",)]
    [(reason,)] = select("select distinct reason from extraction_problems")
    assert mentions(reason, "layout is estimated", "rendering", "limit", "0.001 seconds")
    relctx.extract_pages("web/a", render=True)
    assert list(relctx.extract_pages("web")["outcome"]) == ["unchanged"] * 2


@needs_chromium
def test_pages_that_are_analysed_together_are_measured_in_one_way(here, caplog):
    def analysed(study):
        with reading(here / "relctx.duckdb") as connection:
            return page_features(connection, judged_in=study)

    files = {name: content for name, (_, content) in SITE.items()}
    files["p"] += "<body background=a.png text=red><style>@layer { p { color: red } }</style>"
    write("web", files | {"q": files["p"]})
    relctx.extract_pages("web", jobs=1)
    for study, pages in {"both": ["p", "q"], "one": ["p"]}.items():
        relctx.import_judgements(pd.DataFrame({"page": pages, "relevant": 1}), study=study)
    estimated = rows(analysed("both"))

    relctx.extract_pages("web/p", render=True, jobs=1)
    assert rows(analysed("both")) == rows(analysed(None)) == estimated
    assert "Only 1 of 2 web pages" in caplog.text
    assert list(analysed("one")["page_width"]) == [1500]

    with writing(here / "relctx.duckdb") as connection:
        connection.execute("UPDATE _pages SET estimates = NULL")  # As format 6 left them.
    assert (
        rows(analysed("both")[["page_width", "color_background", "images"]])
        == [(None, None, 3)] * 2
    )

    relctx.extract_pages("web", render=True, jobs=1)
    assert list(analysed("both")["page_width"]) == [1500] * 2


def test_without_chromium_or_playwright_the_message_says_how_to_get_them(here, cli, monkeypatch):
    write(here, {"web/a": "<p>a"})
    monkeypatch.setenv("RELCTX_CHROMIUM", str(here / "absent"))
    result = cli("extract", "web", "--render")
    assert (result.code, "apt install chromium" in result.err) == (2, True)
    monkeypatch.setattr("relctx_files.extras.find_spec", lambda _: None)
    assert "pip install '.[render]'" in cli("extract", "web", "--render").err
    assert not (here / "relctx.duckdb").exists()
