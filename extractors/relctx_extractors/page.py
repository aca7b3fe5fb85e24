"""Parse a page once, into the parts from which its features are computed."""

from dataclasses import dataclass

from relctx_extractors.assets import Assets
from relctx_extractors.layout.flow import PageSize, estimate_size
from relctx_extractors.layout.images import ImageReader, Images, is_placeholder
from relctx_extractors.markup.scan import Scan, scan
from relctx_extractors.markup.words import Words, count_words
from relctx_extractors.style.colors import Colors, body_colors
from relctx_extractors.style.css import background_urls, image_variables, page_rules
from relctx_extractors.urls import resolve
from relctx_files.decoding import Decoded, decode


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

    @property
    def own_url(self) -> str | None:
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
    rules = page_rules(markup.stylesheets, assets)
    variables = image_variables(rules)
    reader = ImageReader(assets, variables)
    images = reader.elements(markup.images)
    has_templates = len(markup.shown_images) < len(markup.images)
    shown = reader.elements(markup.shown_images) if has_templates else images
    placeholders = {image["style"] for image in markup.images if is_placeholder(image)}
    blocks: list[tuple[str, str | None]] = [
        (style, None) for style in markup.inline_styles if style not in placeholders
    ]
    blocks += ((rule.block, rule.file) for rule in rules)
    backgrounds = [
        *((url, None) for url in markup.backgrounds),
        *((url, file) for block, file in blocks for url in background_urls(block, variables)),
    ]
    return Page(
        source=source,
        markup=markup,
        text=count_words(markup.text),
        anchors=count_words(markup.anchor_text),
        images=images,
        backgrounds=reader.backgrounds(backgrounds),
        colors=body_colors(markup.html, markup.body, rules),
        size=estimate_size(markup.text, shown.sizes),
    )
