"""The report as one HTML page that needs no other file."""

import io
import re
from collections.abc import Sequence
from importlib.metadata import version

import jinja2
import matplotlib
from markupsafe import Markup, escape

from relctx.output.text import visible
from relctx.report.charts import Chart
from relctx.report.evidence import Evidence
from relctx.report.findings import findings
from relctx.report.methods import method_paragraphs, run_accounts
from relctx.report.paper_tables import PaperTable

_SVG_START = re.compile(r'.*?<svg[^>]*(viewBox="0 0 ([\d.]+) [\d.]+")[^>]*>', re.DOTALL)
_GROUP_ID = re.compile(r'<g id="[^"]*"')
_PIXELS_PER_POINT = 4 / 3


def render_page(
    title: str, evidence: Evidence, tables: Sequence[PaperTable], charts: Sequence[Chart]
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    drawn: dict[str, list[Markup]] = {"gains": [], "heat": [], "impact": [], "trend": []}
    for number, chart in enumerate(charts):
        drawn[chart.kind].append(_inline(chart, number))
    return environment.get_template("report.html").render(
        title=title,
        findings={study: findings(evidence, study) for study in evidence.studies},
        outdated=evidence.outdated,
        has_significant=bool(evidence.gains["significant"].any()),
        tables={table.name: table for table in tables},
        charts=drawn,
        method=method_paragraphs(evidence),
        runs=run_accounts(evidence),
        version=version("relctx"),
    )


def _inline(chart: Chart, number: int) -> Markup:
    """Ids must differ between the charts of a page, and stay the same from run to run."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": str(number)}):
        chart.figure.savefig(
            text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )

    def start(found: re.Match[str]) -> str:
        width = float(found[2]) * _PIXELS_PER_POINT
        label = escape(visible(chart.description))
        return f'<svg {found[1]} width="{width:.0f}" role="img" aria-label="{label}">'

    return Markup(_GROUP_ID.sub("<g", _SVG_START.sub(start, text.getvalue(), count=1)))
