"""The report's sections. Each keeps its tables, charts and method beside it."""

from relctx.report.sections import data, impact, thesis
from relctx.report.sections.checks import section as checks
from relctx.report.sections.effects import section as effects
from relctx.report.sections.examples import section as examples
from relctx.report.sections.gains import categories, features
from relctx.report.sections.gains import section as gains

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
