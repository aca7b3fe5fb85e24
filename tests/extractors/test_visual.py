import base64

import pytest

from support import features_of, png, write


def style(css, body="<body>"):
    return f"<style>{css}</style>{body}"


@pytest.mark.parametrize(
    ("html", "foreground", "background"),
    [
        ("x", "black", "white"),
        ("<body text=#FFFFFF bgcolor=000080>", "white", "navy"),
        ("<body bgcolor=darkgreen text='#f00'>", "red", "green"),
        ("<body bgcolor=chucknorris>", "black", "red"),  # HTML reads it as #c00000.
        ("<body bgcolor=red><body bgcolor=blue text=lime>", "lime", "red"),
        (style("body{background:blue}", "<body bgcolor=red>"), "black", "blue"),
        (style("body{background:url(a.png)}", "<body bgcolor=red>"), "black", "white"),
        (style("body{color:red}", "<body style='color:teal'>"), "teal", "white"),
        (style("body{color:red!important}", "<body style='color:teal'>"), "red", "white"),
        (style("body{color:red} body{color:olive} body{color:nonsense}"), "olive", "white"),
        (style(".dark{color:white} body{color:red}", "<body class='a dark'>"), "white", "white"),
        (style("body.dark, body p, body:hover, body::after{color:red}"), "black", "white"),
        (style("p, html > BODY{color:rgb(0 0 250)}"), "blue", "white"),
        (style("html{background:black;color:silver}"), "silver", "black"),
        (style("body{background:rgba(0,0,0,.5)}"), "black", "gray"),
        (style(":root{--a:var(--b);--b:0,128,0} body{color:rgb(var(--a))}"), "green", "white"),
        (style("body{--a:var(--a);color:var(--a);background:var(--no,aqua)}"), "black", "aqua"),
        (
            style("@media print{body{color:red}} @media (max-width:600px){body{color:red}}"),
            "black",
            "white",
        ),
        (style("@media screen and (min-width:60em){body{color:purple}}"), "purple", "white"),
        (style("@media (prefers-color-scheme:dark){body{background:black}}"), "black", "white"),
        ("<style media=print>body{color:red}</style>", "black", "white"),
        (
            style("<!-- /* body{color:red} } */ a{content:'}'} body{color:navy} -->"),
            "navy",
            "white",
        ),
        (style("body{color:maroon; a{color:red}}"), "maroon", "white"),
        (style("body{color:hsl(120,100%,50%)"), "lime", "white"),
        (style("body{color:oklch(0.6 0.2 30)}"), "red", "white"),
        (style("body{color:color(rec2020 1 0 0)}"), None, "white"),
    ],
)
def test_colours(here, html, foreground, background):
    features = features_of(here, html)
    assert (features["color_foreground"], features["color_background"]) == (foreground, background)


def test_saved_stylesheets_are_followed_and_resolve_their_own_urls(here):
    assets = {
        "css/a.css": "@import 'b.css'; @import url(print.css) print; body{color:red}",
        "css/b.css": "@import 'a.css'; body{color:blue;background:teal url(../img/t.png)}",
        "css/print.css": "body{background:black!important}",
        "img/t.png": png(3, 5),
    }
    html = "<link rel=stylesheet href='css/a.css?v=2'><td background=img/t.png>"
    features = features_of(here, html, assets=assets)
    assert (features["color_foreground"], features["color_background"]) == ("red", "teal")
    assert (features["bg_images"], features["bg_image_mean_height"]) == (1, 5)


def test_only_background_urls_are_background_images(here):
    css = "@font-face{src:url(f.woff)} li{list-style:url(a.png);background:url(b.png),url('c.png')}"
    features = features_of(here, style(css))
    assert features["bg_images"] == 2
    assert features["bg_image_bytes"] is features["bg_image_area_pct"] is None


SAVED = png(40, 10)
SVG = "<svg xmlns='x' width='7' height='9px'></svg>"


@pytest.mark.parametrize(
    ("attributes", "width", "height", "saved_bytes"),
    [
        ("src=gone.png", None, None, None),
        ("src=gone.png width=120px height=' 30'", 120, 30, None),
        ("src=gone.png width=50% height=''", None, None, None),
        ("src=gone.png width=120", 120, None, None),
        ("src=a%20b.png width=50%", 40, 10, len(SAVED)),
        ("src='a b.png' width=80", 80, 20, len(SAVED)),
        ("src='/a b.png' height=5", 20, 5, len(SAVED)),
        ("src=gone.png width=1 height=2 style='max-width:9px;width:3px'", 3, 2, None),
        ("srcset='a%20b.png 1x, gone.png 2x'", 40, 10, len(SAVED)),
        (f"src='data:image/png;base64,{base64.b64encode(SAVED).decode()}'", 40, 10, len(SAVED)),
        (f'src="data:image/svg+xml,{SVG}"', 7, 9, len(SVG)),
        ("src='data:image/png;base64,A'", None, None, None),
        ("src=broken.png", None, None, 12),
    ],
)
def test_image_sizes(here, attributes, width, height, saved_bytes):
    assets = {"a b.png": SAVED, "broken.png": SAVED[:12]}
    features = features_of(here, f"<img {attributes}>", assets=assets)
    measured = [features[f"image_{name}"] for name in ("mean_width", "mean_height", "bytes")]
    assert measured == [width, height, saved_bytes]


def test_nothing_outside_the_folder_is_read(here):
    write(here, {"outside.png": SAVED, "outside.css": "body{color:red}", "site-2/a.png": SAVED})
    (here / "site").mkdir()
    (here / "site/link.png").symlink_to(here / "outside.png")
    sources = ["../outside.png", "%2e%2e/outside.png", "../site-2/a.png", "link.png"]
    sources += [f"{here}/outside.png", f"file://{here}/outside.png"]
    html = "<link rel=stylesheet href=../outside.css>" + "".join(f"<img src={s}>" for s in sources)
    features = features_of(here / "site", html)
    assert (features["images"], features["image_bytes"]) == (6, None)
    assert features["color_foreground"] == "black"


@pytest.mark.parametrize(
    ("html", "height"),
    [
        ("short", 800),
        ("<p>x" * 100, 16 + 100 * 18 + 99 * 16),
        ("x<br>" * 100, 16 + 100 * 18),
        ("<pre>" + "x\n" * 100 + "</pre>", 16 + 100 * 18),
        ("<div><div>x</div>\n</div>" * 100, 16 + 100 * 18),
        ("x" * 18_000, 16 + 100 * 18),  # 7 pixels a character fill 99.7 lines of 1,264.
        ("<img width=600 height=500>" * 3, 16 + 2 * 500),
        ("<template><img width=9 height=5000></template><img width=9 height=900>", 16 + 900),
    ],
    ids=lambda value: str(value)[:30],
)
def test_estimated_height(here, html, height):
    assert features_of(here, html)["page_height"] == height
