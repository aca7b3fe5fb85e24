"""The measures of a first screen. The catalogue defines each one, and names its source."""

import io
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from relctx_extractors.appearance.screen import Screen

_Pixels = NDArray[np.integer[Any]]

_TILE = 10
_DARK = 32
_LEAST_COLOR_SHARE = 0.001
# A pixel's step is the larger difference in luma from its neighbours to the right and below.
_SHADING_STEP, _EMPTY_STEP, _FAINT_STEP, _EDGE_STEP, _SHARP_STEP = 2, 8, 16, 32, 64
_SHADED_IN_PICTURE, _SHARP_IN_PICTURE = 0.8, 0.1
_JPEG_QUALITY = 75


@dataclass(frozen=True)
class Appearance:
    """The measures of one screen, and the screen itself as a small JPEG file."""

    colorfulness: float
    colors: int
    color_entropy: float
    main_color_pct: float
    brightness: float
    contrast: float
    saturation: float
    edge_pct: float | None
    sharp_pct: float | None
    empty_pct: float | None
    picture_pct: float | None
    symmetry: float
    jpeg_bits: float
    thumbnail: bytes


def measure_screen(screen: Screen) -> Appearance:
    red, green, blue = (np.asarray(band, np.int16) for band in screen.color.split())
    luma = np.asarray(screen.color.convert("L"), np.int16)
    counts = np.bincount((red >> 5 << 6 | green >> 5 << 3 | blue >> 5).ravel())
    shares = counts[counts > 0] / luma.size
    edge, sharp, empty, picture = _details(screen.detail) if screen.detail else (None,) * 4
    brightness, contrast = _mean_and_spread(luma)
    thumbnail = io.BytesIO()
    screen.color.save(thumbnail, "JPEG", quality=_JPEG_QUALITY)
    return Appearance(
        colorfulness=_colorfulness(red, green, blue),
        colors=int(np.count_nonzero(shares >= _LEAST_COLOR_SHARE)),
        color_entropy=float(np.sum(shares * np.log2(1 / shares))),
        main_color_pct=float(100 * shares.max()),
        brightness=brightness,
        contrast=contrast,
        saturation=_saturation(red, green, blue),
        edge_pct=edge,
        sharp_pct=sharp,
        empty_pct=empty,
        picture_pct=picture,
        symmetry=_symmetry(_tiles(luma).mean(axis=1).reshape(-1, screen.color.width // _TILE)),
        jpeg_bits=8 * _coded_bytes(thumbnail.getvalue()) / luma.size,
        thumbnail=thumbnail.getvalue(),
    )


def _details(luma: Image) -> tuple[float, float, float, float]:
    """Return the percentages of edges, of sharp ones among them, of empty space and of pictures."""
    steps = _tiles(_steps(np.asarray(luma)))
    edges = np.count_nonzero(steps >= _FAINT_STEP)
    return (
        100 * np.count_nonzero(steps >= _EDGE_STEP) / steps.size,
        100 * np.count_nonzero(steps >= _SHARP_STEP) / edges if edges else 0.0,
        float(100 * np.mean(steps.max(axis=1) <= _EMPTY_STEP)),
        _picture_pct(steps),
    )


def _tiles(pixels: _Pixels) -> _Pixels:
    """Cut the screen into whole square tiles, and return a row of pixels for each."""
    rows, columns = pixels.shape[0] // _TILE, pixels.shape[1] // _TILE
    grid = pixels[: rows * _TILE].reshape(rows, _TILE, columns, _TILE)
    return grid.swapaxes(1, 2).reshape(rows * columns, _TILE * _TILE)


def _colorfulness(red: _Pixels, green: _Pixels, blue: _Pixels) -> float:
    red_green, red_green_spread = _mean_and_spread(red - green)
    yellow_blue, yellow_blue_spread = _mean_and_spread(red + green - 2 * blue)  # Twice its value.
    spread = math.hypot(red_green_spread, yellow_blue_spread / 2)
    return spread + 0.3 * math.hypot(red_green, yellow_blue / 2)


def _saturation(red: _Pixels, green: _Pixels, blue: _Pixels) -> float:
    """Return the mean HSV saturation. Near black it is only noise, and counts as 0."""
    highest = np.maximum(np.maximum(red, green), blue)
    chroma = highest - np.minimum(np.minimum(red, green), blue)
    return float(100 * np.mean(chroma * (highest >= _DARK) / np.maximum(highest, _DARK)))


def _steps(luma: _Pixels) -> _Pixels:
    steps = np.zeros_like(luma)
    steps[:, :-1] = _distance(luma[:, :-1], luma[:, 1:])
    steps[:-1] = np.maximum(steps[:-1], _distance(luma[:-1], luma[1:]))
    return steps


def _distance(one: _Pixels, other: _Pixels) -> _Pixels:
    """Return the absolute difference of unsigned bytes."""
    return np.asarray(np.maximum(one, other) - np.minimum(one, other))


def _mean_and_spread(values: _Pixels) -> tuple[float, float]:
    """Return the mean and standard deviation, from exact sums, which are quicker than numpy's."""
    flat = values.ravel()
    total, squares = int(flat.sum()), int(np.square(flat, dtype=np.int32).sum())
    return total / flat.size, math.sqrt(flat.size * squares - total**2) / flat.size


def _picture_pct(steps: _Pixels) -> float:
    """Return the share of tiles that are shaded nearly throughout, without the edges of letters."""
    shaded = (steps >= _SHADING_STEP).sum(axis=1, dtype=np.uint8) / _TILE**2
    sharp = (steps >= _SHARP_STEP).sum(axis=1, dtype=np.uint8) / _TILE**2
    return float(100 * np.mean((shaded > _SHADED_IN_PICTURE) & (sharp < _SHARP_IN_PICTURE)))


def _symmetry(means: NDArray[np.float64]) -> float:
    """Return the share of the tiles' variance that is common to a tile and its mirror image.

    A blank screen is symmetric. One is added to the variance, so that faint noise leaves it so.
    """
    asymmetric = (means - means[:, ::-1]) / 2
    return float(100 * (1 - np.mean(asymmetric**2) / (means.var() + 1)))


def _coded_bytes(jpeg: bytes) -> int:
    """Return a JPEG file's size from its start of scan. The header does not grow with the image."""
    return len(jpeg) - jpeg.index(b"\xff\xda")
