"""Images as today's sites write them."""

import base64
import io
import ntpath

import pytest
from PIL import ExifTags, Image

import relctx
from oracle import measured_by_chromium
from relctx_extractors.assets import AssetsByPath
from support import features_of, needs_chromium, png, rows, write


def turned(kind, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data = io.BytesIO()
    Image.new("RGB", (40, 10)).save(data, kind, exif=exif)
    return data.getvalue()


def svg(attributes, before=""):
    return f"{before}<svg xmlns='http://www.w3.org/2000/svg' {attributes}><path/></svg>"


FILES = {
    "dot.png": png(1, 1),
    "s.png": png(40, 10),
    "m.png": png(400, 200),
    "l,1.png": png(800, 600),
    "6.jpg": turned("JPEG", 6),
    "3.jpg": turned("JPEG", 3),
    "8.png": turned("PNG", 8),
    "6.webp": turned("WEBP", 6),
    "6.avif": turned("AVIF", 6),
    "box.svg": svg("viewBox='0 0 200 50'"),
    "percent.svg": svg("width='100%' height='100%' viewBox='0,0,200,50'"),
    "wide.svg": svg("width='80' viewBox='0 0 200 50'"),
    "units.svg": svg("width='1in' height='1.5e1pt' stroke-width='3'"),
    "bare.svg": svg(""),
    "late.svg": svg("width='2em' height='8'", f"<?xml version='1.0'?><!-- <svg {'x' * 5000} -->"),
}
SIZES = {
    "<img srcset='m.png 2x'>": (200, 100),
    "<img src=s.png srcset='m.png 2x'>": (40, 10),
    "<img src=s.png srcset='m.png'>": (400, 200),
    "<img srcset='l,1.png 4x,m.png 2x, s.png 0.5x'>": (200, 100),
    "<img srcset='m.png 2x' width=100>": (100, 50),
    "<img src=s.png srcset='m.png 400w, l,1.png 800w'>": (1280, 960),
    "<img srcset='m.png 400w, l,1.png 800w' sizes='(max-width:600px) 100vw, 300px'>": (300, 150),
    "<img srcset='m.png 400w, l,1.png 800w' sizes='calc(50vw - 40px)'>": (600, 450),
    "<picture><source srcset=m.png><img src=s.png></picture>": (400, 200),
    "<picture><source srcset=l,1.png media='(width < 600px)'><source srcset=l,1.png type=image/jp2>"
    "<source srcset='m.png 2x' type=image/png><img src=s.png></picture>": (200, 100),
    "<picture><source srcset=m.png width=60 height=30><img src=s.png width=8 height=2>": (60, 30),
    "<video><source srcset=m.png></video><picture></picture><img src=s.png>": (40, 10),
    "<img src=6.jpg>": (10, 40),
    "<img src=6.jpg width=20>": (20, 80),
    "<img src=3.jpg>": (40, 10),
    "<img src=8.png>": (10, 40),
    "<img src=6.webp>": (40, 10),
    "<img src=6.avif>": (10, 40),
    "<img src=box.svg>": (1264, 316),
    "<img src=box.svg height=10>": (40, 10),
    "<img src=percent.svg width=100>": (100, 25),
    "<img src=wide.svg>": (80, 20),
    "<img src=units.svg>": (96, 20),
    "<img src=bare.svg>": (300, 150),
    "<img src=bare.svg width=20>": (20, 150),
    "<img src=late.svg>": (32, 8),
}
DOT = f"data:image/png;base64,{base64.b64encode(png(1, 1)).decode()}"
LAZY = {
    "<img src=dot.png data-src=m.png>": (1, 400, 200),
    f"<img src='{DOT}' data-lazy-src=m.png width=100>": (1, 100, 50),
    "<img data-srcset='m.png 2x'>": (1, 200, 100),
    "<picture><source data-srcset=m.png><img src=dot.png></picture>": (1, 400, 200),
    "<img src=dot.png data-src=gone.png>": (1, None, None),
    "<img src=m.png data-src=gone.png>": (1, 400, 200),
    "<img src=dot.png data-src=m.png><noscript><img src=m.png></noscript>": (1, 400, 200),
    "<noscript><img src=m.png></noscript><img src=dot.png data-src=m.png>": (1, 400, 200),
    "<img src=dot.png data-src=gone.png><noscript><img src=m.png></noscript>": (1, 400, 200),
    f"<img src='{DOT}'><noscript><img src=m.png></noscript>": (1, 400, 200),
    "<img data-src=m.png><noscript><img src=m.png></noscript>" * 2: (2, 400, 200),
    "<img data-src=m.png><noscript><img src=dot.png></noscript>": (2, 200.5, 100.5),
    "<img src=s.png><noscript><img src=m.png></noscript>": (2, 220, 105),
}


def measures(folder, html):
    features = features_of(folder, html, assets=FILES)
    return features["images"], features["image_mean_width"], features["image_mean_height"]


@pytest.mark.parametrize(("html", "size"), SIZES.items())
def test_the_size_is_that_of_the_file_which_a_browser_shows(here, html, size):
    assert measures(here, html) == (1, *size)


@needs_chromium
def test_chromium_agrees_with_every_size(here):
    found = measured_by_chromium(write(here, FILES), [f"<!doctype html>{html}" for html in SIZES])
    assert dict(zip(SIZES, (tuple(page["images"][0]) for page in found), strict=True)) == SIZES


@pytest.mark.parametrize(("html", "expected"), LAZY.items())
def test_a_lazy_image_is_the_real_one_and_counts_once(here, html, expected):
    assert measures(here, html) == expected


@needs_chromium
def test_rendering_treats_lazy_images_alike(here):
    write(here / "web", FILES | {f"{n:02}.html": html for n, html in enumerate(LAZY)})
    relctx.extract_pages("web", render=True, jobs=1)
    found = relctx.query("""
        select images, image_mean_width, image_mean_height from features join pages using (page_id)
        where layout = 'rendered' order by pages.name
    """)
    assert rows(found) == list(LAZY.values())


def test_a_twin_takes_no_room_and_no_bytes(here):
    html = "<p><img src=dot.png data-src=l,1.png><noscript><img src=l,1.png></noscript>" * 2
    features = features_of(here, html, assets=FILES)
    assert features["page_height"] == 16 + 600 + 16 + 600
    assert features["image_bytes"] == len(FILES["l,1.png"])


def test_another_file_is_measured_if_the_chosen_one_was_not_saved(here):
    html = "<picture><source srcset=gone.webp><img src=s.png srcset='gone.png 900w'></picture>"
    assert measures(here, html) == (1, 40, 10)


def test_an_svg_that_fills_its_space_has_no_known_size_on_a_page_with_css(here):
    assert measures(here, "<style>img{width:1em}</style><img src=box.svg>") == (1, None, None)


def test_an_image_set_is_one_background_image(here):
    html = """<p style='background:image-set("m.png" 2x, url(s.png) 1x)'>"""
    features = features_of(here, html, assets=FILES)
    assert (features["bg_images"], features["bg_image_mean_width"]) == (1, 40)


@pytest.mark.parametrize("page", ["page.html", "site/page.html"])
@pytest.mark.parametrize(
    "reference",
    [
        r"\\server\share\a.png",
        r"/\server\share\a.png",
        r"./\\server\share\a.png",
        r"../\\server\share\a.png",
        r"\\?\UNC\server\share\a.png",
        "%5C%5Cserver%5Cshare%5Ca.png",
        "/%5C%5Cserver/share/a.png",
        r"\a.png",
        "/C:/a.png",
        "./D:a.png",
        r"..\..\a.png",
        "..%5C..%5Ca.png",
    ],
)
def test_no_path_that_leaves_the_folder_on_windows_reaches_the_file_system(page, reference):
    asked = []

    class Store:
        get = asked.append

    assets = AssetsByPath(Store(), page)
    assets.find(reference)
    assets.requested(assets.address.removesuffix("page.html") + reference)
    paths = [ntpath.normpath(ntpath.join(r"C:\root", key)) for key in asked]
    assert [path for path in paths if not path.startswith("C:\\root\\")] == []
    assert not [key for key in asked if ntpath.splitdrive(key)[0]]
