import pypdfium2
import pytest

from relctx.output.charts import Chart, as_pdf, chart_style, row_panel


@pytest.mark.parametrize("label", ["Plain 5% − “text”", "Café Жук αβ"])
def test_a_pdf_embeds_a_truetype_font_with_every_character(label):
    """Publishers refuse a figure whose font is missing, or of Type 3."""
    with chart_style() as warnings:
        figure, axes = row_panel([label])
        axes.set_xlabel("Bold", weight="bold")
        pdf = as_pdf(Chart("name", "Caption.", figure))
    assert warnings == []
    assert (b"/FontFile2" in pdf, b"DejaVuSans-Bold" in pdf, b"/Type3" in pdf) == (
        True,
        True,
        False,
    )
    with pypdfium2.PdfDocument(pdf) as document:
        assert label in document[0].get_textpage().get_text_bounded()
