"""A page, read once, in the parts from which its features are taken."""

from dataclasses import dataclass

from relctx_extractors.assets import Assets
from relctx_extractors.colors import Colors, body_colors
from relctx_extractors.css import background_urls, page_rules
from relctx_extractors.decoding import decode
from relctx_extractors.flow import PageSize, estimate_size
from relctx_extractors.images import ImageReader, Images
from relctx_extractors.scan import Scan, scan
from relctx_extractors.urls import resolve
from relctx_extractors.words import Words, count_words


@dataclass(frozen=True)
class Page:
    encoding: str
    length: int
    markup: Scan
    text: Words
    anchors: Words
    images: Images
    backgrounds: Images
    colors: Colors
    size: PageSize

    @property
    def own_url(self) -> str | None:
        """The address in a browser's "saved from" comment, else in the canonical link."""
        markup = self.markup
        for reference, base in ((markup.saved_from, None), (markup.canonical, markup.base)):
            url = reference and (resolve(reference) or resolve(reference, base))
            if url and url.scheme in ("http", "https"):
                return url.href
        return None


def read_page(data: bytes, assets: Assets) -> Page:
    source = decode(data)
    markup = scan(source.text)
    rules = page_rules(markup.stylesheets, assets)
    reader = ImageReader(assets)
    images = reader.elements(markup.images)
    has_templates = len(markup.shown_images) < len(markup.images)
    shown = reader.elements(markup.shown_images) if has_templates else images
    backgrounds = [
        *((url, None) for url in markup.backgrounds),
        *((url, None) for style in markup.inline_styles for url in background_urls(style)),
        *((url, rule.file) for rule in rules for url in background_urls(rule.block)),
    ]
    return Page(
        encoding=source.encoding,
        length=len(source.text),
        markup=markup,
        text=count_words(markup.text),
        anchors=count_words(markup.anchor_text),
        images=images,
        backgrounds=reader.backgrounds(backgrounds),
        colors=body_colors(markup.html, markup.body, rules),
        size=estimate_size(markup.text, shown.sizes),
    )
