"""Conversions between sRGB and the other spaces of CSS Color 4, which gives the matrices.

tinycss2 parses colours in all these spaces, but converts only HSL and HWB to sRGB.
"""

import numpy as np
from numpy.typing import NDArray
from tinycss2 import color4

from relctx_extractors.style.css import Undecidable

Vector = NDArray[np.float64]

_SRGB_TO_XYZ = np.array(
    [[0.412391, 0.357584, 0.180481], [0.212639, 0.715169, 0.072192], [0.019331, 0.119195, 0.950532]]
)
_P3_TO_XYZ = np.array(
    [[0.486571, 0.265668, 0.198217], [0.228975, 0.691739, 0.079287], [0.0, 0.045113, 1.043944]]
)
_D50_TO_D65 = np.array(
    [
        [0.955473, -0.023098, 0.063259],
        [-0.028370, 1.009995, 0.021041],
        [0.012314, -0.020508, 1.330366],
    ]
)
_XYZ_TO_CONES = np.array(
    [
        [0.819022, 0.361906, -0.128874],
        [0.032984, 0.929287, 0.036145],
        [0.048177, 0.264240, 0.633548],
    ]
)
_CONES_TO_OKLAB = np.array(
    [
        [0.210454, 0.793618, -0.004072],
        [1.977999, -2.428592, 0.450594],
        [0.025904, 0.782772, -0.808676],
    ]
)
POLAR_SPACES = {"oklch": "oklab", "lch": "lab"}
"""The rectangular space behind each space that has a chroma and a hue."""


def to_srgb(space: str, coordinates: Vector) -> Vector:
    """Return red, green and blue. They lie between 0 and 1 if a screen can show the colour."""
    if space in ("srgb", "hsl", "hwb"):
        return _by_tinycss2(space, coordinates, "srgb")
    linear = np.linalg.solve(_SRGB_TO_XYZ, _to_xyz(space, coordinates))
    curved = np.sign(linear) * (1.055 * abs(linear) ** (1 / 2.4) - 0.055)
    return np.where(abs(linear) > 0.0031308, curved, 12.92 * linear)


def from_srgb(space: str, rgb: Vector) -> Vector:
    """Return a colour's coordinates in one of the spaces in which colours are mixed."""
    if space == "srgb":
        return rgb
    if space == "srgb-linear":
        return _linear(rgb)
    if space in POLAR_SPACES:
        lightness, a, b = from_srgb(POLAR_SPACES[space], rgb)
        return np.array([lightness, np.hypot(a, b), np.degrees(np.arctan2(b, a)) % 360])
    xyz = _SRGB_TO_XYZ @ _linear(rgb)
    if space in ("xyz", "xyz-d65"):
        return np.asarray(xyz)
    if space == "oklab":
        return np.asarray(_CONES_TO_OKLAB @ np.cbrt(_XYZ_TO_CONES @ xyz))
    if space == "lab":
        return _by_tinycss2("xyz-d50", np.linalg.solve(_D50_TO_D65, xyz), "lab")
    raise Undecidable


def _to_xyz(space: str, coordinates: Vector) -> Vector:
    if space in ("xyz", "xyz-d65"):
        return coordinates
    if space == "srgb-linear":
        return np.asarray(_SRGB_TO_XYZ @ coordinates)
    if space == "display-p3":
        return np.asarray(_P3_TO_XYZ @ _linear(coordinates))
    if space in ("oklab", "oklch"):
        return _by_tinycss2(space, coordinates, "xyz-d65")
    if space in ("lab", "lch", "xyz-d50"):
        return np.asarray(_D50_TO_D65 @ _by_tinycss2(space, coordinates, "xyz-d50"))
    raise Undecidable


def _linear(rgb: Vector) -> Vector:
    """Undo the gamma curve of sRGB."""
    curved = np.sign(rgb) * ((abs(rgb) + 0.055) / 1.055) ** 2.4
    return np.where(abs(rgb) > 0.04045, curved, rgb / 12.92)


def _by_tinycss2(space: str, coordinates: Vector, target: str) -> Vector:
    return np.array(color4.Color(space, coordinates, 1).to(target).coordinates)
