"""A small synthetic web: sites with their own looks, and linked pages with images."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import accumulate
from random import Random

from PIL import Image, ImageDraw

from relctx_studies.example.design import LARGE_PICTURES, MANY_FIGURES, Design

_SITES = 40
_PICTURES = 40  # The number of pictures of each size.
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_MENU = "home search help contact contacts sitemap languages email address tel updated"
_PALETTES = [
    ("black", "white"),
    ("#222", "#fafafa"),
    ("navy", "#ffffee"),
    ("#eee", "#111"),
    ("maroon", "silver"),
    ("white", "teal"),
]


@dataclass(frozen=True)
class Site:
    host: str
    palette: tuple[str, str]
    is_old_fashioned: bool
    menu: list[str]


@dataclass(frozen=True)
class ExamplePage:
    file: str
    url: str
    site: Site
    topic: str
    traits: dict[str, bool]
    quality: float
    """How much searchers like the page for reasons that no feature measures, in log odds."""


def plan_pages(design: Design, rng: Random) -> list[ExamplePage]:
    """Draw the site, URL, traits and quality of each page of a study."""
    sites = [
        Site(
            host=f"{_word(rng)}.example.{rng.choice(['com', 'com', 'org', 'net'])}",
            palette=rng.choice(_PALETTES),
            is_old_fashioned=rng.random() < 0.4,
            menu=rng.sample(_MENU.split(), rng.randint(2, 8)),
        )
        for _ in range(_SITES)
    ]
    pages = []
    for number in range(design.pages):
        site, name = rng.choice(sites), f"{number + 1:03}.html"
        path = "".join(f"{_word(rng)}/" for _ in range(rng.randint(0, 3)))
        page = ExamplePage(
            file=f"{design.name}/{name}",
            url=f"https://{site.host}/{path}{name}",
            site=site,
            topic=design.topics[number % len(design.topics)],
            traits={trait: rng.random() < 0.5 for trait in (LARGE_PICTURES, MANY_FIGURES)},
            quality=rng.gauss(0, 0.7),
        )
        pages.append(page)
    return pages


def assets(rng: Random) -> Iterator[tuple[str, bytes]]:
    """The name and the content of each picture and stylesheet."""
    for kind, widths in (("large", (320, 640)), ("small", (48, 200)), ("tile", (8, 64))):
        for number in range(_PICTURES):
            width = rng.randint(*widths)
            size = width, round(width * rng.uniform(0.5, 1))
            picture = Image.new("RGB", size, tuple(rng.randbytes(3)))
            corners = [(rng.randrange(size[0]), rng.randrange(size[1])) for _ in range(5)]
            ImageDraw.Draw(picture).polygon(corners, tuple(rng.randbytes(3)))
            picture.save(png := BytesIO(), "PNG")
            yield f"{kind}-{number}.png", png.getvalue()
    for number, (ink, paper) in enumerate(_PALETTES):
        tile = f"nav {{ background: url(tile-{number}.png) }}\n" if number % 2 else ""
        css = f"body {{ color: {ink}; background: {paper} }}\n{tile}"
        yield f"look-{number}.css", css.encode()


class HtmlWriter:
    """Writes HTML. A page's traits change its picture files and its digits, but not its markup."""

    def __init__(self, pages: list[ExamplePage], rng: Random) -> None:
        self._pages = pages
        self._rng = rng
        self._vocabulary = [_word(rng) for _ in range(3000)]
        self._cumulative = list(accumulate(1 / rank for rank in range(1, 3001)))

    def html(self, page: ExamplePage) -> str:
        rng, site = self._rng, page.site
        head = [f"<title>Synthetic page: {self._words(3)}</title>", '<meta charset="utf-8">']
        head += [f'<meta name="{_word(rng)}" content="x">' for _ in range(rng.randint(0, 5))]
        head += ["<script>var synthetic = true;</script>"] * rng.randint(0, 3)
        menu = [f'<a href="/{item}" title="{item}">{item.title()}</a>' for item in site.menu]
        sections = "\n".join(self._section(page) for _ in range(rng.randint(2, 7)))
        content = f"<h1>{self._words(4)}</h1>\n{self._picture(page)}\n{sections}"
        if site.is_old_fashioned:
            ink, paper = site.palette
            tile = f' background="../assets/tile-{rng.randrange(_PICTURES)}.png"'
            background = tile if rng.random() < 0.3 else ""
            body = (
                f'<body text="{ink}" bgcolor="{paper}"{background}>\n'
                f'<table border="0" cellpadding="4"><tr><td align="left">{"<br>".join(menu)}</td>\n'
                f'<td><font face="serif" size="3">{content}</font></td></tr></table>'
            )
        else:
            look = _PALETTES.index(site.palette)
            head.append(f'<link rel="stylesheet" href="../assets/look-{look}.css" media="screen">')
            body = f"<body>\n<nav>{' | '.join(menu)}</nav>\n<div>{content}</div>"
        top = "\n".join(head)
        return f'<!doctype html><html lang="zxx"><head>\n{top}\n</head>{body}\n</body></html>\n'

    def _section(self, page: ExamplePage) -> str:
        rng = self._rng
        paragraphs = [
            f"<p>{self._prose(page)} {self._link()}</p>" for _ in range(rng.randint(1, 3))
        ]
        extras = [extra for extra in self._extras(page) if rng.random() < 0.25]
        return "\n".join([f"<h2>{self._words(3)}</h2>", *paragraphs, *extras])

    def _extras(self, page: ExamplePage) -> Iterator[str]:
        rng = self._rng
        emphasis = rng.choice(["b", "i", "strong", "small", "u", "big", "span", "center"])
        cells = "".join(f"<td>{self._words(1)}</td>" for _ in range(rng.randint(2, 4)))
        yield self._picture(page)
        yield f"<ul>{''.join(f'<li>{self._link()}</li>' for _ in range(rng.randint(2, 6)))}</ul>"
        yield f"<table>{f'<tr><th>{self._words(1)}</th>{cells}</tr>' * rng.randint(2, 5)}</table>"
        yield f"<{emphasis}>{self._words(4).upper()}</{emphasis}><br>"
        yield f'<div style="margin: 1em" onclick="void(0)">{self._words(8)}</div><hr>'
        yield rng.choice(
            [
                '<form action="/find" method="get"><label>Search <input name="q"></label></form>',
                f'<address><a href="mailto:info@{page.site.host}">E-mail</a></address>',
                f'<p><a href="/{_word(rng)}.pdf">{self._words(2)}</a> updated</p>',
                f'<select onchange="void(0)"><option>{self._words(1)}</option></select>',
            ]
        )

    def _picture(self, page: ExamplePage) -> str:
        kind = "large" if page.traits[LARGE_PICTURES] else "small"
        alt = f' alt="{self._words(2)}"' if self._rng.random() < 0.6 else ""
        return f'<img src="../assets/{kind}-{self._rng.randrange(_PICTURES)}.png"{alt}>'

    def _link(self) -> str:
        target = self._pages[int(len(self._pages) * self._rng.random() ** 3)]  # A few are popular.
        return f'<a href="{target.url}">{self._words(self._rng.randint(1, 4))}</a>'

    def _prose(self, page: ExamplePage) -> str:
        """Write a paragraph. A number replaces a word of its length, so the layout is unchanged."""
        rng, share = self._rng, 0.2 if page.traits[MANY_FIGURES] else 0.02
        return " ".join(
            "".join(rng.choices("0123456789", k=len(word))) if rng.random() < share else word
            for word in self._words(rng.randint(15, 90)).split()
        )

    def _words(self, count: int) -> str:
        return " ".join(self._rng.choices(self._vocabulary, cum_weights=self._cumulative, k=count))


def _word(rng: Random) -> str:
    return "".join(rng.choices(_SYLLABLES, k=rng.randint(1, 4)))
