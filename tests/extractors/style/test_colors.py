"""The body's colours under today's CSS. The last test confirms each case in Chromium."""

import pytest
import tinycss2
from hypothesis import given
from hypothesis import strategies as st

from oracle import measured_by_chromium
from relctx_extractors.style.blocks import cut_at_braces
from relctx_extractors.style.color_values import parse_color
from relctx_extractors.style.css import tokenise
from support import features_of, needs_chromium, opened, write

NAVY, RED = "{background:navy}", "{background:red}"
SHEETS = {
    "navy.css": f"body{NAVY}",
    "red.css": f"html body.a{RED}",
    "plain-red.css": f"body{RED}",
    "a;b/navy.css": f"body{NAVY}",
    "wide.css": f"body{NAVY}".encode("utf-16"),
}
BODY = "<body id=b class='a bg-[#000080] md:dark 2xl' data-theme='x,y'>x"

NAVY_CSS = [
    # Layers and imports.
    f"@layer x, y; @layer y{{body{NAVY}}} @layer x{{#b{RED}}}",
    f"body{NAVY} @layer x{{#b{RED}}}",
    f"@layer{{#b{RED}}} @layer{{body{NAVY}}}",
    f"@layer x{{body{NAVY} @layer y{{#b{RED}}}}} @layer x.z{{#b{RED}}}",
    f"@layer x.b, x.a; @layer x{{@layer a{{body{NAVY}}} @layer b{{#b{RED}}}}}",
    f"@media print{{@layer y;}} @layer x{{#b{RED}}} @layer y{{body{NAVY}}}",
    "@layer x{body{background:navy!important}} #b{background:red!important}",
    f"@layer x{{body{NAVY}}} body{RED} body{{background:revert-layer}}",
    "@import url(navy.css) layer(x);",
    "@import 'navy.css' layer",
    f"@import 'red.css' layer(x); body{NAVY}",
    "@layer x, y; @import 'navy.css' layer(y) supports(display:grid) screen; "
    "@import 'red.css' layer(x);",
    "@import 'navy.css'; @import 'red.css' supports(not (display:grid));",
    "@import 'navy.css'; @import 'plain-red.css'; @import 'navy.css';",
    "<!-- @charset 'utf-8'; @import url(a;b/navy.css); -->",
    "@import 'wide.css';",
    f"body{NAVY} @import 'red.css';",
    # Nesting.
    f"html{{body{NAVY}}}",
    f"html{{color:black; & > body{NAVY}}}",
    f":root{{> .a{NAVY}}}",
    f"body{{&.a{NAVY} &.z{RED} .a{RED} &:hover{RED}}}",
    f"body{{html &{NAVY} .z &{RED}}}",
    f"body, #z{{&{NAVY}}} body.a{RED}",
    f"body{{:is(&, p):not(p &){NAVY}}}",
    "body{@media (width > 600px){background:navy}}",
    "body{background:red; p{color:red} background:navy}",
    f"body{{@layer x{RED}}} :where(body){NAVY}",
    # Selectors.
    f":is(p, body){NAVY}",
    f":is(:not(:is(p, a)), p).a{NAVY}",
    f":is(body, #z){NAVY} .a.a{RED}",
    f":where(html) :where(.a, .z){NAVY}",
    f"body{NAVY} :where(#b){RED}",
    rf".bg-\[\#000080\]{NAVY}",
    rf".md\:dark{NAVY}",
    rf".\32 xl{NAVY}",
    f"[data-theme='x,y']{NAVY}",
    f"head + body:not(:empty){NAVY} body:first-child{RED}",
    f"body, ::backdrop, :host, input:autofill{NAVY}",
    f"body{NAVY} body, a:-moz-focusring{RED} body, 1a{RED} body,{RED}",
    f"body{NAVY} * html body{RED} .A{RED} body::before{RED} body:has(p) p{RED}",
    f"body{NAVY}; body{RED}",
    f"body{NAVY}}} body{RED}",
    f"body{NAVY} p{{filter:alpha(opacity=5}} body{RED}",
    # Conditions.
    *(
        f"@media {query}{{body{NAVY}}}"
        for query in [
            "(600px <= width)",
            "(600px<=width<90em)",
            "(width = 1280px)",
            "(max-width:1px) or (min-width:600px)",
            "((max-width:1px) or (height > 1px)) and (not (monochrome))",
            "not (width < 600px)",
            "not print",
            "only screen and (min-width:calc(40em + 2 * 1px))",
            "nonsense!, (min-aspect-ratio: 4 / 3)",
            "(nonsense) or (color)",
            "(min-device-width:10in) and (max-resolution:96dpi)",
            "(-webkit-min-device-pixel-ratio:0)",
            "(hover) and (pointer:fine) and (forced-colors:none)",
            f"(max-width:{'9' * 20_000}px)",
        ]
    ),
    *(
        f"body{NAVY} @media {query}{{body{RED}}}"
        for query in [
            "(width > 1280px)",
            "not all and (min-width:600px)",
            "not (nonsense)",
            "(min-width:600)",
            r"screen and (min-width:0\0)",
            "screen and(min-width:1px)",
            "(color) and (color) or (color)",
            "(min-resolution:2dppx), (-ms-high-contrast:none)",
            f"(min-width:{'9' * 20_000}px)",
        ]
    ),
    f"@supports (color:color-mix(in lab,red,red)) and selector(:is(a)){{body{NAVY}}}",
    f"@supports not (-moz-appearance:none){{body{NAVY}}}",
    f"body{NAVY} @supports not (--a:0){{body{RED}}} @keyframes x{{body{RED}}}",
    f"body{NAVY} @scope (.z){{:scope{RED} body{RED}}} body:has(p){NAVY}",
    # Values.
    "body{background:color-mix(in srgb, blue, black)}",
    "body{background:color-mix(in oklab, navy 95%, white)}",
    "body{background:light-dark(navy, red)}",
    ":root{color-scheme:light dark} body{background:light-dark(navy, red)}",
    ":root{color-scheme:dark} body{background:light-dark(red, navy)}",
    "body{background:oklch(27.1% 0.188 264)}",
    "body{color:navy; background:currentcolor}",
    f"html{NAVY} body{RED} body{{all:unset}}",
    "body{background:navy; background:-moz-linear-gradient(red, red); background:nonsense}",
    r"body{background:navy; background:red\9; *background:red; background:red red}",
    "body{background:navy; background-color:ff0000}",
    "body{BACKGROUND:url(a.png) 0 50% / cover no-repeat, NAVY}",
    ":root{--a:var(--b); --b:navy} body{--b:red; background:var(--a)}",
    "body{--a:var(--b, red); --b:var(--a, red); background:var(--a, navy)}",
    ":root{--a:red} body{--a:initial; background:var(--a, navy)}",
    ":root{--on: ; --a:var(--on) navy} body{background:var(--a, red)}",
    "@property --a{syntax:'<color>'; inherits:false; initial-value:navy} "
    ":root{--a:red} body{background:var(--a)}",
]
STYLE = f"<style>body{NAVY}</style>"
NAVY_PAGES = [
    *(f"<!doctype html><style>{css}</style>{BODY}" for css in NAVY_CSS),
    f"{STYLE}<link rel=stylesheet href=red.css disabled>{BODY}",
    f"{STYLE}<style type=text/less>body{RED}</style>{BODY}",
    f"{STYLE}<template><style>body{RED}</style></template>{BODY}",
    f"<link rel=stylesheet href=navy.css title=a><link rel=stylesheet href=red.css title=b>{BODY}",
    f"<link rel=stylesheet href='data:text/css,body{NAVY}'>{BODY}",
    f"<style>.A{{background-color:000080}}</style>{BODY}",  # Without a doctype: quirks mode.
]
OTHER_PAGES = {
    "<style>:root{color-scheme:dark}</style>x": ("white", "black"),
    "<meta name=color-scheme content=dark>x": ("white", "black"),
    "<meta name=color-scheme content='light dark'>x": ("black", "white"),
    "<body style='color:Canvas; background:CanvasText'>x": ("white", "black"),
    "<style>html{color:red} body{color:initial}</style><body text=blue>x": ("black", "white"),
}


def short(html):
    return html.removeprefix("<!doctype html>")[:70]


@pytest.mark.parametrize("html", NAVY_PAGES, ids=short)
def test_a_navy_body(here, html):
    assert features_of(here, html, assets=SHEETS)["color_background"] == "navy"


@pytest.mark.parametrize(("html", "colors"), OTHER_PAGES.items())
def test_default_colours_follow_the_colour_scheme(here, html, colors):
    features = features_of(here, html)
    assert (features["color_foreground"], features["color_background"]) == colors


@pytest.mark.parametrize(
    "css",
    [
        f"body:has(p){NAVY}",
        f"body:not(:has(p)){{&{NAVY}}}",
        f"body, a:future-state{NAVY}",
        f"@container (width > 1px){{body{NAVY}}}",
        f"@scope (html){{body{NAVY}}}",
        f"@supports (anchor-name:--a){{body{NAVY}}}",
        f"@media (min-width:20ch){{body{NAVY}}}",
        ":root:has(p){--a:navy} body{background:var(--a, white)}",
        "body{background:rgb(from navy r g b)}",
        "body{background:rgb(0 0 calc(64 * 2))}",
        "body{background:color(rec2020 0 0 0.5)}",
        "body{background:color-mix(in hsl, navy, navy)}",
        "body{background:ButtonFace}",
    ],
)
def test_what_only_a_browser_can_work_out_is_null(here, css):
    features = features_of(here, f"<style>{css}</style><body><p>x")
    assert (features["color_foreground"], features["color_background"]) == ("black", None)


COLORS = [
    "oklch(0.6 0.1 30)",
    "oklab(0.5 -0.05 0.05)",
    "lab(50 20 -30)",
    "lch(60 30 200)",
    "hsl(200 60% 30%)",
    "hwb(200 10% 30%)",
    "color(display-p3 0.3 0.5 0.6)",
    "color(xyz 0.2 0.25 0.3)",
    "color(xyz-d50 0.2 0.25 0.3)",
    "color(srgb-linear 0.1 0.2 0.7)",
    *(
        f"color-mix(in {space}, {colors})"
        for space in ("srgb", "srgb-linear", "xyz", "lab", "lch", "oklab", "oklch")
        for colors in ("peru 30%, slateblue", "white, 80% sienna", "#8448 20%, tan 40%")
    ),
]


@needs_chromium
def test_colours_equal_those_of_chromium_to_one_step_in_255(here):
    write(here, {"blank.html": ""})
    with opened("blank.html") as tab:
        painted = tab.evaluate(
            """colors => colors.map(color => {
                document.body.style.color = `color(from ${color} srgb r g b / alpha)`;
                return getComputedStyle(document.body).color;
            })""",
            COLORS,
        )
    for color, in_srgb in zip(COLORS, painted, strict=True):
        ours, theirs = (parse_color(tokenise(text)[0]) for text in (color, in_srgb))
        assert ours == pytest.approx(theirs, abs=1 / 255), color


PIECES = ["a", " ", ";", "'}'", '"\\"{"', "/*}*/", "url(a}'b)", "url('{)')", "f(})", "\\}", "/"]
BLOCKS = st.recursive(
    st.sampled_from(PIECES), lambda inner: st.lists(inner).map(lambda s: "{" + " ".join(s) + "}")
)


@given(st.lists(BLOCKS).map(" ".join))
def test_a_stylesheet_is_cut_where_tinycss2_finds_its_blocks(text):
    def braces(tokens):
        blocks = (token for token in tokens if token.type == "{} block")
        return "".join("{" + braces(block.content) + "}" for block in blocks)

    found = "".join(brace for _, brace in cut_at_braces(text))
    assert found == braces(tinycss2.parse_component_value_list(text))


@needs_chromium
def test_chromium_agrees_with_every_case(here):
    write(here, SHEETS)
    pages = [*NAVY_PAGES, *OTHER_PAGES]
    found = dict(zip(pages, measured_by_chromium(here, pages), strict=True))
    assert [short(html) for html in NAVY_PAGES if found[html]["colors"][1] != "navy"] == []
    assert {html: found[html]["colors"] for html in OTHER_PAGES} == OTHER_PAGES
