"""The report's sections. Each keeps its tables, charts and method beside it."""

from relctx.report.sections import data, impact, thesis
from relctx.report.sections.checks import section as checks
from relctx.report.sections.effects import section as effects
from relctx.report.sections.examples import section as examples
from relctx.report.sections.gains import categories, features
from relctx.report.sections.gains import section as gains
from relctx.report.sections.judges import section as judges
from relctx.report.sections.planned import checks as planned_checks
from relctx.report.sections.planned import exploratory, hypotheses

_OTHER_ANALYSES = (
    gains.SECTION,
    categories.SECTION,
    features.SECTION,
    impact.SECTION,
    *judges.SECTIONS,
)
"""A further analysis is named here. Its section appears if it ran, with or without a study file."""

MAIN_SECTIONS = (effects.SECTION, *_OTHER_ANALYSES, examples.SECTION, checks.SECTION, data.SECTION)
"""The sections between the summary and the methods, in their order."""
PLANNED_SECTIONS = (
    hypotheses.SECTION,
    planned_checks.SECTION,
    exploratory.SECTION,
    *_OTHER_ANALYSES,
    examples.SECTION,
    exploratory.ESTIMATES,
    data.SECTION,
)
"""The same for a study file."""
THESIS = thesis.SECTION
"""The appendix that `--thesis` adds."""
SECTIONS = (*MAIN_SECTIONS, THESIS)
