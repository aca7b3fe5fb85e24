"""Each feature of the category `appearance`, worked out from its definition."""

import io
import math
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms

from relctx_extractors.appearance.measures import measure_screen
from relctx_extractors.appearance.screen import first_screen, read_screen
from relctx_files.errors import Unreadable
from support import png


def saved(image, form="PNG", **options):
    data = io.BytesIO()
    image.save(data, form, **options)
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


def test_a_screenshot_that_would_have_to_be_enlarged_has_colours_but_no_edges():
    found = measure_screen(first_screen(halves(400, 250)))
    assert {found.edge_pct, found.sharp_pct, found.empty_pct, found.picture_pct} == {None}
    assert found.colors == 2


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
    small, other = (
        measure_screen(read_screen(saved(halves(*shape)))) for shape in ((640, 400), size)
    )
    for name in ("colorfulness", "brightness", "contrast", "edge_pct", "color_entropy"):
        assert getattr(other, name) == pytest.approx(getattr(small, name), rel=0.02)


def test_only_the_first_screen_counts_and_transparency_is_white():
    image = Image.new("RGBA", (640, 2000), (0, 0, 0, 0))
    image.paste("black", (0, 400, 640, 2000))
    assert measure_screen(read_screen(saved(image))).brightness == 255


def pixel(image, form="PNG", **options):
    return read_screen(saved(image, form, **options)).color.getpixel((0, 0))


@pytest.mark.parametrize(
    ("order", "form", "options", "shade"),
    [
        (">u2", "TIFF", {}, 100),
        ("<u2", "TIFF", {}, 100),
        ("<u2", "PNG", {}, 100),
        ("<u2", "PNG", {"transparency": 100 * 257}, 255),
    ],
)
def test_16_bits_are_scaled_to_8(order, form, options, shade):
    image = Image.fromarray(np.full((200, 320), 100 * 257, order))
    assert pixel(image, form, **options) == (shade,) * 3


def test_a_tiff_in_which_zero_is_white():
    data = saved(Image.fromarray(np.full((200, 320), 100 * 257, "<u2")), "TIFF")
    black, white = (struct.pack("<HHII", 262, 3, 1, value) for value in (1, 0))
    assert read_screen(data.replace(black, white)).color.getpixel((0, 0)) == (155,) * 3


def linear_profile(space):
    """sRGB's profile with straight tone curves, after the ICC's parametric curve of type 0."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    curve = profile.index(b"para")
    profile[curve + 8 : curve + 16] = struct.pack(">HHi", 0, 0, 1 << 16)
    profile[16:20] = space
    return bytes(profile.replace(b"rTRC", b"kTRC") if space == b"GRAY" else profile)


@pytest.mark.parametrize(
    ("mode", "space"), [("RGB", b"RGB "), ("RGBA", b"RGB "), ("P", b"RGB "), ("L", b"GRAY")]
)
def test_a_colour_profile_is_applied(mode, space):
    image = Image.new("RGB", (320, 200), (51, 51, 51)).convert(mode)
    in_srgb = 255 * (1.055 * 0.2 ** (1 / 2.4) - 0.055)
    assert pixel(image, icc_profile=linear_profile(space)) == pytest.approx((in_srgb,) * 3, abs=1)


def test_a_damaged_profile_is_ignored_and_cmyk_needs_none():
    red = Image.new("RGB", (320, 200), "red")
    assert pixel(red, icc_profile=b"damaged") == pixel(red.convert("CMYK"), "TIFF") == (255, 0, 0)


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
def test_an_image_is_turned_as_its_exif_data_says(form):
    exif = Image.Exif()
    exif[274] = 6
    data = saved(halves(640, 400).rotate(90, expand=True), form, exif=exif)
    assert read_screen(data).color.tobytes() == first_screen(halves(640, 400)).color.tobytes()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"not an image", "not an image in a known format"),
        (saved(halves(640, 400), "JPEG")[:900], "damaged or cut short"),
        (saved(Image.new("F", (320, 200)), "TIFF"), "save it with 8 or 16 bits"),
        (png(16, 16), "too small for a screenshot"),
        (saved(Image.new("1", (13_000, 12_000))), "limit of 150,000,000 pixels"),
    ],
)
def test_images_that_cannot_be_measured(data, reason):
    with pytest.raises(Unreadable, match=reason):
        read_screen(data)
