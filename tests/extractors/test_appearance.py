"""Each feature of the category `appearance`, worked out from its definition."""

import io
import math

import numpy as np
import pytest
from PIL import Image

from relctx_extractors.appearance.measures import measure_screen
from relctx_extractors.appearance.screen import first_screen, read_screen
from relctx_files.errors import Unreadable
from support import png


def saved(image, form="PNG"):
    data = io.BytesIO()
    image.save(data, form)
    return data.getvalue()


def halves(width, height):
    """Red on the left, and white on the right."""
    image = Image.new("RGB", (width, height), "white")
    image.paste("red", (0, 0, width // 2, height))
    return image


def test_a_screen_of_two_halves():
    found = vars(measure_screen(first_screen(halves(640, 400))))
    # Red has luma 76. Its red-green is 255 and its yellow-blue 127.5, and white has neither.
    spread = math.hypot(255 / 2, 127.5 / 2)
    expected = {
        "colorfulness": 1.3 * spread,
        "colors": 2,
        "color_entropy": 1,
        "main_color_pct": 50,
        "brightness": (76 + 255) / 2,
        "contrast": (255 - 76) / 2,
        "saturation": 50,
        "edge_pct": 100 / 640,
        "sharp_pct": 100,
        "empty_pct": 100 * 63 / 64,
        "picture_pct": 0,
        "symmetry": 100 / (89.5**2 + 1),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_blank_screen_is_symmetric_and_takes_half_a_byte_for_each_block():
    found = measure_screen(first_screen(Image.new("RGB", (320, 160), (128, 128, 128))))
    assert (found.symmetry, found.colorfulness, found.contrast) == (100, 0, 0)
    # With JPEG's standard tables, 16 x 16 grey pixels take four luma blocks of 6 bits and two
    # chroma blocks of 4. The scan's header and the end marker add 16 bytes.
    assert found.jpeg_bits == (20 * 10 * 32 + 16 * 8) / (320 * 160)


def test_shading_is_a_picture_and_sharp_stripes_are_not():
    luma = np.full((400, 640), 255, np.uint8)
    luma[:100, ::2] = 235  # Steps of 20 are faint edges.
    luma[300:, ::2] = 0
    found = measure_screen(first_screen(Image.fromarray(luma)))
    # The row of tiles above the stripes is not empty either, as its last pixels step into them.
    assert (found.picture_pct, found.empty_pct) == pytest.approx((25, 100 * 19 / 40))
    assert found.sharp_pct == pytest.approx(50, abs=0.2)


@pytest.mark.parametrize("size", [(1280, 800), (2560, 1600), (1024, 768), (1280, 6000)])
def test_screenshots_of_any_size_give_the_same_values(size):
    small, other = (measure_screen(read_screen(saved(halves(*own)))) for own in ((640, 400), size))
    for name in ("colorfulness", "brightness", "contrast", "edge_pct", "color_entropy"):
        assert getattr(other, name) == pytest.approx(getattr(small, name), rel=0.02)


def test_only_the_first_screen_counts_and_transparency_is_white():
    image = Image.new("RGBA", (640, 2000), (0, 0, 0, 0))
    image.paste("black", (0, 400, 640, 2000))
    assert measure_screen(read_screen(saved(image))).brightness == 255


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"not an image", "not an image in a known format"),
        (saved(halves(640, 400), "JPEG")[:900], "damaged or cut short"),
        (png(16, 16), "too small for a screenshot"),
        (saved(Image.new("1", (13_000, 12_000))), "limit of 150,000,000 pixels"),
    ],
)
def test_images_that_cannot_be_measured(data, reason):
    with pytest.raises(Unreadable, match=reason):
        read_screen(data)
