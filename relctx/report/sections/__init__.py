"""The report's sections, one module each."""

from relctx.report.sections import (
    categories,
    checks,
    data,
    effects,
    examples,
    features,
    gains,
    impact,
    thesis,
)

MAIN_SECTIONS = (
    effects.SECTION,
    gains.SECTION,
    categories.SECTION,
    features.SECTION,
    impact.SECTION,
    examples.SECTION,
    checks.SECTION,
    data.SECTION,
)
"""The sections between the summary and the methods, in the order of the page."""
THESIS = thesis.SECTION
"""The appendix that `--thesis` adds."""
SECTIONS = (*MAIN_SECTIONS, THESIS)
