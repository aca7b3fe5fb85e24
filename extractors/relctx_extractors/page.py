"""Parse a page once, into the parts from which its features are computed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from relctx_extractors.assets import Assets
from relctx_extractors.layout.flow import LINE_WIDTH, PageSize, estimate_size
from relctx_extractors.layout.images import (
    UNKNOWN_IMAGES,
    Element,
    ImageReader,
    Images,
    Size,
    is_placeholder,
    summarise,
)
from relctx_extractors.markup.scan import Scan, scan
from relctx_extractors.markup.words import Words, count_words
from relctx_extractors.style.backgrounds import background_urls, image_variables
from relctx_extractors.style.colors import Colors, body_colors
from relctx_extractors.style.sheets import Rule, page_rules
from relctx_extractors.urls import resolve
from relctx_files.decoding import Decoded, decode
from relctx_files.errors import Unreadable


@dataclass(frozen=True)
class Page:
    source: Decoded
    markup: Scan
    text: Words
    anchors: Words
    images: Images
    backgrounds: Images
    colors: Colors
    size: PageSize
    is_rendered: bool = False
    image_elements: Sequence[Element] = ()

    @property
    def length(self) -> int:
        return len(self.source.text)

    @property
    def stated_url(self) -> str | None:
        """The address in a browser's "saved from" comment, else in the canonical link."""
        markup = self.markup
        for reference, base in ((markup.saved_from, None), (markup.canonical, markup.base)):
            url = reference and (resolve(reference) or resolve(reference, base))
            if url and url.scheme in ("http", "https"):
                return url.href
        return None


def read_page(data: bytes, assets: Assets, charset: str | None = None) -> Page:
    """Decode and scan a page, then measure its words, images, colours and size."""
    source = decode(data, charset)
    markup = scan(source.text)
    assets.base = markup.base
    try:
        rules = page_rules(markup.stylesheets, assets)
        variables = image_variables(rules.rules)
        colors = body_colors(markup, rules)
        backgrounds = list(_background_references(markup, rules.rules, variables))
    except Unreadable as error:
        assets.refused["its CSS"] = str(error)
        variables, colors, backgrounds = {}, Colors(None, None), None

    reader = ImageReader(assets, variables, None if markup.stylesheets else LINE_WIDTH)
    elements = reader.elements(markup.images)
    boxes = [
        Size(0, 0) if element.is_duplicate else element.size
        for element in elements
        if not element.tag.in_template
    ]
    return Page(
        source=source,
        markup=markup,
        text=count_words(markup.text),
        anchors=count_words(markup.anchor_text),
        images=summarise(elements),
        backgrounds=UNKNOWN_IMAGES if backgrounds is None else reader.backgrounds(backgrounds),
        colors=colors,
        size=estimate_size(markup.text, boxes),
        image_elements=elements,
    )


def _background_references(
    markup: Scan, rules: list[Rule], variables: Mapping[str, str]
) -> Iterator[tuple[str, str | None]]:
    """Yield the address of each background image, with its stylesheet or None for the page."""
    yield from ((url, None) for url in markup.backgrounds)
    tags = (image.attributes for image in markup.images)
    placeholders = {attributes["style"] for attributes in tags if is_placeholder(attributes)}
    for style in dict.fromkeys(markup.inline_styles):
        if style not in placeholders:
            yield from ((url, None) for url in background_urls(style, variables))
    for rule in rules:
        for url in background_urls(rule.block, variables):
            yield url, rule.file
