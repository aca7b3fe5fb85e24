"""The report as one HTML page that needs no other file."""

import io
import re
from importlib.metadata import version
from itertools import count
from typing import Any

import jinja2
import matplotlib
import pandas as pd
from markupsafe import Markup, escape

from relctx.contexts.runs.commands import repeating_command
from relctx.output.text import visible
from relctx.report.document import Document
from relctx.report.evidence.gathering import Evidence
from relctx.report.parts.charts import Chart
from relctx.report.parts.meanings import meaning
from relctx.report.parts.references import cited
from relctx.report.sections import SECTIONS

_SVG_START = re.compile(r'.*?<svg[^>]*(viewBox="0 0 ([\d.]+) [\d.]+")[^>]*>', re.DOTALL)
_GROUP_ID = re.compile(r'<g id="[^"]*"')
_PIXELS_PER_POINT = 4 / 3
_CHOICES = ("where", "derive", "relevant", "features")


def render_page(document: Document, evidence: Evidence) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    numbers = count()
    return environment.get_template("report.html").render(
        document=document,
        has_many_studies=len(evidence.studies) > 1,
        outdated=evidence.outdated,
        inline=lambda chart: _inline(chart, next(numbers)),
        meaning=meaning,
        references=cited(document.methods),
        runs=[(run, _run_facts(run, evidence)) for run in evidence.runs.itertuples()],
        replaced_runs={run.run_id: _command(run) for run in evidence.replaced_runs.itertuples()},
        version=version("relctx"),
    )


def _command(run: Any) -> str:
    return repeating_command(run.command, run.settings, run.seed)


def _run_facts(run: Any, evidence: Evidence) -> dict[str, str]:
    """What a reader needs to repeat a run, and which of the report's results come from it."""
    results = [*evidence.main, *(check.result for check in evidence.checks)]
    used = [(result.study, result.context) for result in results if result.run_id == run.run_id]
    noise = evidence.noise_rows["context_gains"].query("run_id == @run.run_id")
    used += zip(noise["study"], noise["context"], strict=True)
    contexts = pd.DataFrame(used, columns=["study", "context"]).groupby("study")["context"].unique()
    names = dict.fromkeys([*_CHOICES, *(name for section in SECTIONS for name in section.settings)])
    settings = (f"{name} {run.settings[name]}" for name in names if run.settings.get(name))
    return {
        "Used for": ". ".join(f"{study}: {'; '.join(names)}" for study, names in contexts.items()),
        "Command": _command(run),
        "Seed": str(run.seed),
        "Settings": ", ".join(settings),
        "Versions": ", ".join(f"{name} {number}" for name, number in run.versions.items()),
        "Input hash (SHA-256)": run.input_hash,
    }


def _inline(chart: Chart, number: int) -> Markup:
    """A chart as an SVG element. `number` makes its ids unique on the page, and repeatable."""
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
