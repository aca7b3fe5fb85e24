"""The text, pages, images and links of a PDF, read with PDFium."""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from itertools import chain

import pypdfium2 as pdfium
import regex
from pypdfium2 import raw

from relctx_extractors.documents.document import Document
from relctx_extractors.documents.pdf_text import Line, join_lines, read_lines, without_running_lines
from relctx_extractors.layout.flow import PageSize
from relctx_extractors.layout.images import Images, Size
from relctx_extractors.markup.normal_form import normalise
from relctx_extractors.markup.words import count_words, find_words
from relctx_extractors.reading.content import MainContent
from relctx_files import limits
from relctx_files.errors import Unreadable

_PIXELS_PER_POINT = 96 / 72
_TAIL_BYTES = 2048
_UNKNOWN_GLYPH = regex.compile(r"[\p{Control}\p{Private_Use}\ufffd](?<!\s)")
_MOST_UNKNOWN = 0.1
_SCAN_COVER = 2 / 3
_MARGIN = 0.1
_STAMP_WORDS = 10


def read_pdf(data: bytes) -> Document:
    """Read a PDF. Raise `Unreadable` if it is encrypted, damaged, too long or without text."""
    # PDFium would rebuild the start of a download that was cut short, and read it as the whole.
    if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-_TAIL_BYTES:]:
        raise Unreadable("the PDF is damaged or cut short")
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            return _document(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("the PDF is encrypted; save it without a password") from None
        raise Unreadable("the PDF is damaged") from None


def _document(pdf: pdfium.PdfDocument) -> Document:
    if len(pdf) > limits.PDF_PAGES:
        raise Unreadable(f"its {len(pdf):,} pages are past the limit of {limits.PDF_PAGES:,}")
    sizes, scans = [], 0
    pages: list[list[Line]] = []
    images: list[Size] = []
    hrefs: list[str] = []
    for page in pdf:
        with closing(page):
            lines, shown = read_lines(page.get_textpage()), list(_image_sizes(page))
            pages.append(lines)
            sizes.append([side * _PIXELS_PER_POINT for side in page.get_size()])
            scans += _is_scan(page, lines, shown)
            images += shown
            hrefs += _links(pdf, page)
    text = normalise("\n".join(join_lines(list(chain(*pages)))))
    words = count_words(text)
    if not words.total or scans > len(pdf) / 2:
        raise Unreadable(
            "the PDF has no text, or only a stamp, on most pages, as if it was scanned; "
            "add its text with an OCR program"
        )
    if len(_UNKNOWN_GLYPH.findall(text)) > _MOST_UNKNOWN * len(text):
        raise Unreadable(
            "the PDF's fonts do not say which letters they show; "
            "replace its text with an OCR program"
        )
    metadata = pdf.get_metadata_dict()
    content = MainContent(
        list(map(normalise, join_lines(without_running_lines(pages)))),
        has_author=int(bool(metadata["Author"].strip())),
        has_date=int(bool(metadata["CreationDate"] or metadata["ModDate"])),
    )
    widths, heights = zip(*sizes, strict=True)
    return Document(
        text=words,
        content=content,
        hrefs=hrefs,
        images=Images(len(images), images, []),
        size=PageSize(round(max(widths)), round(sum(heights))),
        page_count=len(pdf),
        title=metadata["Title"],
    )


def _is_scan(page: pdfium.PdfPage, lines: list[Line], images: list[Size]) -> bool:
    """Whether images fill a page that has at most a stamp's words inside its margins.

    Invisible text is an OCR program's, so a page that has some has been read, however short it is.
    """
    left, bottom, right, top = page.get_bbox()
    width, height = right - left, top - bottom
    covered = sum((across or 0) * (down or 0) for across, down in images) / _PIXELS_PER_POINT**2
    if covered < _SCAN_COVER * width * height:
        return False
    inner = (
        line.text
        for line in lines
        if _MARGIN * width < line.middle[0] - left < (1 - _MARGIN) * width
        and _MARGIN * height < line.middle[1] - bottom < (1 - _MARGIN) * height
    )
    return len(find_words(" ".join(inner))) < _STAMP_WORDS and not any(
        raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        for text in page.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT])
    )


def _image_sizes(page: pdfium.PdfPage) -> Iterator[Size]:
    """Yield the size at which each image is shown, within any forms that hold it."""
    for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]):
        bounds, form = image.get_bounds(), image.container
        while form is not None:
            bounds, form = form.get_matrix().on_rect(*bounds), form.container
        left, bottom, right, top = (side * _PIXELS_PER_POINT for side in bounds)
        yield Size(right - left, top - bottom)


def _links(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[str]:
    """Yield the address of each link that leads out of the document."""
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and (length := raw.FPDFAction_GetURIPath(pdf, action, None, 0)):
            address = ctypes.create_string_buffer(length)
            raw.FPDFAction_GetURIPath(pdf, action, address, length)
            yield address.value.decode("utf-8", "replace")
