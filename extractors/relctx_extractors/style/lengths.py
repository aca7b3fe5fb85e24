"""CSS lengths in pixels, for the window and the default font size."""

from collections.abc import Callable

from relctx_extractors.style.css import (
    WINDOW_HEIGHT,
    WINDOW_WIDTH,
    Token,
    Undecidable,
    function_name,
    inside,
    significant,
    split_at_commas,
)

_UNITS = {
    "px": 1,
    "in": 96,
    "cm": 96 / 2.54,
    "mm": 96 / 25.4,
    "pt": 96 / 72,
    "pc": 16,
    "em": 16,
    "rem": 16,
    **dict.fromkeys(("vw", "svw", "lvw", "dvw", "vmax"), WINDOW_WIDTH / 100),
    **dict.fromkeys(("vh", "svh", "lvh", "dvh", "vmin"), WINDOW_HEIGHT / 100),
}
_FUNCTIONS: dict[str, Callable[[list[float]], float]] = {
    "calc": sum,
    "min": min,
    "max": max,
    "clamp": lambda values: max(values[0], min(values[1:], default=values[0])),
}


def pixels(token: Token) -> float:
    """Return a length in pixels, or a plain number as it is. Raise `Undecidable` for the rest."""
    if token.type == "number":
        return float(token.value)
    if token.type == "dimension" and token.lower_unit in _UNITS:
        return float(token.value * _UNITS[token.lower_unit])
    name = "calc" if token.type == "() block" else function_name(token)
    if name not in _FUNCTIONS:
        raise Undecidable
    return _FUNCTIONS[name]([_sum(part) for part in split_at_commas(significant(inside(token)))])


def _sum(tokens: list[Token]) -> float:
    """Work out an expression such as `100vw - 2 * 1em`."""
    if len(tokens) % 2 == 0:
        raise Undecidable
    terms = [pixels(tokens[0])]
    for operator, operand in zip(tokens[1::2], map(pixels, tokens[2::2]), strict=True):
        if operator == "+":
            terms.append(operand)
        elif operator == "-":
            terms.append(-operand)
        elif operator == "*":
            terms[-1] *= operand
        elif operator == "/" and operand:
            terms[-1] /= operand
        else:
            raise Undecidable
    return sum(terms)
