"""Synthetic PDF files, written after ISO 32000-1, sections 7.5, 7.7, 8.9, 9.6 and 12.5.6.5."""

_IMAGE = (
    b"/Type /XObject /Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8"
)
_FONTS = (
    b"/F 3 0 R /B << /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >> "
    b"/T << /Type /Font /Subtype /Type3 /FontBBox [0 0 5 7] /FontMatrix [.1 0 0 .1 0 0] "
    b"/FirstChar 0 /LastChar 127 /Widths [%s] /CharProcs << >> /Encoding << >> >>" % (b"5 " * 128)
)
_RESOURCES = b"/Resources << /Font << %s >> /XObject << /I 4 0 R >> >>" % _FONTS


def _stream(entries, data):
    return b"<< %s /Length %d >>\nstream\n%s\nendstream" % (entries, len(data), data)


def text(words, y=700, size=12, font="F"):
    """A line in Helvetica, or with `font` B in bold, or with T in a font without glyph names."""
    return f"BT /{font} {size} Tf 72 {y} Td ({words}) Tj ET ".encode("latin-1")


def image(width, height):
    """An image that is shown at this size, in points."""
    return b"q %d 0 0 %d 72 72 cm /I Do Q " % (width, height)


def pdf(*pages, links=(), info=b"", trailer=b""):
    """A PDF of US Letter pages, each given as its content. The first page has the links."""
    numbers = range(6, 6 + 2 * len(pages), 2)
    kids = b" ".join(b"%d 0 R" % number for number in numbers)
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d /MediaBox [0 0 612 792] >>" % (kids, len(pages)),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        _stream(_IMAGE, b"\x80"),
        b"<< %s >>" % info,
    ]
    link = b"<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (%s) >> >>"
    for number, content in zip(numbers, pages, strict=True):
        annotations = b" ".join(link % url.encode() for url in links if number == numbers[0])
        page = b"<< /Type /Page /Parent 2 0 R %s /Annots [%s] /Contents %d 0 R >>"
        objects += [page % (_RESOURCES, annotations, number + 1), _stream(b"", content)]
    data, table = bytearray(b"%PDF-1.4\n"), bytearray(b"0000000000 65535 f \n")
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    end = b"xref\n0 %d\n%s" % (size, table)
    end += b"trailer\n<< /Size %d /Root 1 0 R /Info 5 0 R %s >>\n" % (size, trailer)
    return bytes(data + end + b"startxref\n%d\n%%%%EOF\n" % len(data))


def encrypted():
    """A PDF whose user password is not the empty one (section 7.6.3)."""
    key = b"<" + b"ab" * 32 + b">"
    handler = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O %s /U %s >>" % (key, key)
    return pdf(text("secret"), trailer=handler + b" /ID [<01> <01>]")
