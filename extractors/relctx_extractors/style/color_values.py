"""The colour that one CSS value stands for. tinycss2 parses it, and ColorAide converts it."""

from typing import NamedTuple

from tinycss2 import color4

from relctx_extractors.style.css import (
    Token,
    Undecidable,
    function_name,
    keyword,
    significant,
    split_at_commas,
)


class Color(NamedTuple):
    """A colour in sRGB. All four parts run from 0 to 1."""

    red: float
    green: float
    blue: float
    opacity: float = 1


BLACK = Color(0, 0, 0)
WHITE = Color(1, 1, 1)
TRANSPARENT = Color(0, 0, 0, 0)
CANVAS = {False: WHITE, True: Color(18 / 255, 18 / 255, 18 / 255)}
CANVAS_TEXT = {False: BLACK, True: WHITE}
"""Chromium's default background and text colours, by whether the colour scheme is dark."""

_SYSTEM_COLORS = {
    "canvas": CANVAS,
    "window": CANVAS,
    "canvastext": CANVAS_TEXT,
    "windowtext": CANVAS_TEXT,
}
_THEME_COLORS = (
    "accentcolor accentcolortext activeborder activecaption activetext appworkspace background "
    "buttonborder buttonface buttonhighlight buttonshadow buttontext captiontext field fieldtext "
    "graytext highlight highlighttext inactiveborder inactivecaption inactivecaptiontext "
    "infobackground infotext linktext mark marktext menu menutext scrollbar selecteditem "
    "selecteditemtext threeddarkshadow threedface threedhighlight threedlightshadow threedshadow "
    "visitedtext windowframe"
)
_THEME_KEYWORDS = frozenset(_THEME_COLORS.split())
"""The other system colours, which depend on the user's desktop."""
_NOTATIONS = {"rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color"}
_UNDECIDABLE_FUNCTIONS = {"contrast-color", "alpha", "if", "attr", "env"}
_LARGEST_COORDINATE = 1e6
_MIXING_SPACES = {"srgb", "srgb-linear", "xyz", "xyz-d65", "lab", "lch", "oklab", "oklch"}
_SPACES = _MIXING_SPACES | {"hsl", "hwb", "display-p3", "xyz-d50"}
"""The colour spaces that are worked out. Any other is left to a browser."""


def parse_color(
    token: Token, *, is_dark: bool = False, current: Color | None = BLACK
) -> Color | None:
    """Return the colour of a value, or None if it is no colour.

    `current` is the value of `currentcolor`, or None if that is unknown. Raise `Undecidable` for a
    colour that only a browser can work out.
    """
    word, name = keyword(token), function_name(token)
    if word in _SYSTEM_COLORS:
        return _SYSTEM_COLORS[word][is_dark]
    if word == "currentcolor" and current:
        return current
    if word == "currentcolor" or word in _THEME_KEYWORDS or name in _UNDECIDABLE_FUNCTIONS:
        raise Undecidable
    if name not in ("light-dark", "color-mix"):
        return _plain_color(token)

    arguments = split_at_commas(significant(token.arguments))
    method = ["in", "oklab"]
    if name == "color-mix" and arguments[0] and keyword(arguments[0][0]) == "in":
        method = list(map(keyword, arguments.pop(0)))
    values = [[part for part in parts if part.type != "percentage"] for parts in arguments]
    if name == "color-mix" and (len(values) != 2 or max(map(len, values)) > 1):
        raise Undecidable  # It mixes more than two colours, or calculates a percentage.
    if list(map(len, values)) != [1, 1]:
        return None
    first, second = (parse_color(value, is_dark=is_dark, current=current) for [value] in values)
    if first is None or second is None:
        return None
    if name == "light-dark":
        return second if is_dark else first
    return _mix(first, second, *map(_share, arguments), method=method)


def _plain_color(token: Token) -> Color | None:
    """Return the colour of a name, a hex code or a notation such as `rgb()`."""
    arguments = significant(token.arguments) if function_name(token) in _NOTATIONS else []
    if token.type == "function" and not arguments:
        return None
    if any(part.type == "function" or keyword(part) == "from" for part in arguments):
        raise Undecidable
    if any(
        abs(part.value) > _LARGEST_COORDINATE for part in arguments if hasattr(part, "is_integer")
    ):
        raise Undecidable
    color = color4.parse_color(token)
    if color is None:
        if len(arguments) >= 3 and "," not in arguments:  # Such as `rgb(0 0% 128)`, which is valid.
            raise Undecidable
        return None
    first, second, third = (coordinate or 0.0 for coordinate in color.coordinates)
    if color.space == "srgb":
        return Color(first, second, third, color.alpha)
    if color.space not in _SPACES:
        raise Undecidable
    import coloraide  # It is slow to load, and most pages have only colours in sRGB.

    if color.space in ("hsl", "hwb"):  # tinycss2 gives percentages.
        second, third = second / 100, third / 100
    space = "xyz-d65" if color.space == "xyz" else color.space
    return Color(*coloraide.Color(space, [first, second, third], color.alpha).convert("srgb")[:])


def _share(argument: list[Token]) -> float | None:
    return next((part.value / 100 for part in argument if part.type == "percentage"), None)


def _mix(
    first: Color,
    second: Color,
    first_share: float | None,
    second_share: float | None,
    *,
    method: list[str],
) -> Color | None:
    """Mix two colours as `color-mix()` does. `method` is such as `["in", "oklch"]`."""
    if first_share is None:
        first_share = 0.5 if second_share is None else 1 - second_share
    if second_share is None:
        second_share = 1 - first_share
    if not (0 <= first_share <= 1 and 0 <= second_share <= 1) or len(method) < 2:
        return None
    total = first_share + second_share
    if not total or method[1] not in _MIXING_SPACES or method[2:] not in ([], ["shorter", "hue"]):
        raise Undecidable
    import coloraide

    space = "xyz-d65" if method[1] == "xyz" else method[1]
    start, end = (coloraide.Color("srgb", color[:3], color.opacity) for color in (first, second))
    mixed = start.mix(end, second_share / total, space=space, out_space="srgb")
    red, green, blue = mixed.coords(nans=False)
    return Color(red, green, blue, mixed.alpha() * min(total, 1))
