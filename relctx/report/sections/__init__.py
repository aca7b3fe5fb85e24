"""The report's sections, one module each."""

from relctx.report.sections import categories, data, effects, features, gains, impact, thesis

SECTIONS = (
    effects.SECTION,
    data.SECTION,
    thesis.SECTION,
    gains.SECTION,
    categories.SECTION,
    impact.SECTION,
    features.SECTION,
)
"""The sections, in the order of the page."""
