"""An estimate of a page's size without a browser: text and images flow into rows, unstyled."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from relctx_extractors.layout.images import Size
from relctx_extractors.markup.scan import BLOCK_EDGE, IMAGE, LINE_BREAK, PARAGRAPH_EDGE
from relctx_extractors.style.css import WINDOW_HEIGHT, WINDOW_WIDTH

# A browser's defaults, in pixels.
_PAGE_MARGIN = 8
_PARAGRAPH_GAP = 16
_LINE_HEIGHT = 18
_CHARACTER_WIDTH = 7
_UNKNOWN_SIDE = 16  # The icon of an image that did not load.
LINE_WIDTH = WINDOW_WIDTH - 2 * _PAGE_MARGIN


@dataclass(frozen=True)
class PageSize:
    width: int
    height: int

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def area_pct(self) -> float:
        return 100 * self.area / (WINDOW_WIDTH * WINDOW_HEIGHT)


def estimate_size(marked_text: str, images: list[Size]) -> PageSize:
    """Estimate a page's size from its scanned text, whose image marks match `images` in order."""
    boxes = [
        (_UNKNOWN_SIDE if w is None else w, _UNKNOWN_SIDE if h is None else h) for w, h in images
    ]
    unplaced = iter(boxes)
    heights = [_paragraph_height(text, unplaced) for text in marked_text.split(PARAGRAPH_EDGE)]
    filled = [height for height in heights if height]
    height = sum(filled) + _PARAGRAPH_GAP * (len(filled) - 1) + 2 * _PAGE_MARGIN
    width = max((width for width, _ in boxes), default=0) + _PAGE_MARGIN
    return PageSize(max(WINDOW_WIDTH, round(width)), max(WINDOW_HEIGHT, round(height)))


def _paragraph_height(text: str, boxes: Iterator[tuple[float, float]]) -> float:
    height = 0.0
    for block in text.split(BLOCK_EDGE):
        if LINE_BREAK in block:
            *broken, block = block.split(LINE_BREAK)
            height += sum(max(_LINE_HEIGHT, _text_height(line, boxes)) for line in broken)
        if block and not block.isspace():
            height += _text_height(block, boxes)
    return height


def _text_height(text: str, boxes: Iterator[tuple[float, float]]) -> float:
    """Return the height of text and images with no forced line break among them.

    Images fill rows from the left. Text starts beside the last image and wraps.
    """
    if len(text) * _CHARACTER_WIDTH <= LINE_WIDTH and IMAGE not in text:  # Most text is one line.
        return _LINE_HEIGHT if text.strip() else 0
    images = text.count(IMAGE)
    text_width = _CHARACTER_WIDTH * (len(" ".join(text.split())) - images)
    height = row_width = row_height = 0.0
    for _ in range(images):
        box_width, box_height = next(boxes)
        if row_width and row_width + box_width > LINE_WIDTH:
            height, row_width, row_height = height + row_height, 0, 0
        row_width, row_height = row_width + box_width, max(row_height, box_height)
    lines = math.ceil((min(row_width, LINE_WIDTH) + text_width) / LINE_WIDTH)
    if not lines:
        return height
    return height + max(row_height, _LINE_HEIGHT) + _LINE_HEIGHT * (lines - 1)
