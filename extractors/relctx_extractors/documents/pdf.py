"""The text, pages, images and links of a PDF, read with PDFium."""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from threading import Lock

import pypdfium2 as pdfium
from pypdfium2 import raw

from relctx_extractors.documents.document import Document
from relctx_extractors.layout.flow import PageSize
from relctx_extractors.layout.images import Images, Size
from relctx_extractors.markup.words import count_words
from relctx_extractors.reading.content import MainContent
from relctx_files import limits
from relctx_files.errors import Unreadable

_PIXELS_PER_POINT = 96 / 72
_TAIL_BYTES = 2048
_LINE_END_HYPHEN = "\ufffe"
"""What PDFium puts where a word was divided between two lines."""
_ONE_AT_A_TIME = Lock()
"""PDFium is not thread-safe, and a cluster's worker may have several threads."""


def read_pdf(data: bytes) -> Document:
    """Read a PDF. Raise `Unreadable` if it is encrypted, damaged, too long or without text."""
    # PDFium would rebuild the start of a download that was cut short, and read it as the whole.
    if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-_TAIL_BYTES:]:
        raise Unreadable("the PDF is damaged or cut short")
    try:
        with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(data)) as pdf:
            return _document(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("the PDF is encrypted; save it without a password") from None
        raise Unreadable("the PDF is damaged") from None


def _document(pdf: pdfium.PdfDocument) -> Document:
    if len(pdf) > limits.PDF_PAGES:
        raise Unreadable(f"its {len(pdf):,} pages are past the limit of {limits.PDF_PAGES:,}")
    texts, sizes = [], []
    images: list[Size] = []
    hrefs: list[str] = []
    for page in pdf:
        with closing(page):
            texts.append(page.get_textpage().get_text_range().replace(_LINE_END_HYPHEN, ""))
            sizes.append([side * _PIXELS_PER_POINT for side in page.get_size()])
            images += _image_sizes(page)
            hrefs += _links(pdf, page)
    words = count_words("\n".join(texts))
    if not words.total:
        raise Unreadable("the PDF has no text, as if it was scanned; add some with an OCR program")
    metadata = pdf.get_metadata_dict()
    content = MainContent(
        texts,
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
