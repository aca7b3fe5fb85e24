"""The report as one HTML page that needs no other file."""

from base64 import b64encode
from importlib.metadata import version
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from relctx.contexts.runs.commands import repeating_command
from relctx.output.charts import Chart, inline_svg
from relctx.output.text import capitalised, visible
from relctx.report.document import Document
from relctx.report.evidence.gathering import Evidence
from relctx.report.parts.meanings import meaning
from relctx.report.sections import SECTIONS

_CHOICES = ("where", "derive", "relevant", "features")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: visible(value) if type(value) is str else value,
)
_TEMPLATES.filters.update(capitalised=capitalised, base64=lambda data: b64encode(data).decode())


def render_page(document: Document, evidence: Evidence) -> str:
    drawn: set[Chart] = set()

    def inline(chart: Chart) -> Markup:
        drawn.add(chart)
        return Markup(inline_svg(chart, len(drawn)))

    # A study file says how to repeat its runs, and their ids and times would change the page.
    runs = [] if document.description else evidence.runs.itertuples()
    return _TEMPLATES.get_template("report.html").render(
        document=document,
        has_many_studies=len(evidence.studies) > 1,
        outdated=evidence.outdated,
        inline=inline,
        drawn=drawn,
        vocabulary=evidence.vocabulary,
        meaning=meaning,
        runs=[(run, _run_facts(run, evidence)) for run in runs],
        replaced_runs={run.run_id: _command(run) for run in evidence.replaced_runs.itertuples()},
        version=version("relctx"),
    )


def _command(run: Any) -> str:
    return repeating_command(run.command, run.settings, run.seed)


def _run_facts(run: Any, evidence: Evidence) -> dict[str, str]:
    """What a reader needs to repeat a run, and which of the report's results come from it."""
    results = [*evidence.main, *(check.result for check in evidence.checks)]
    used = [(result.study, result.context) for result in results if result.run_id == run.run_id]
    if run.settings.get("shuffle_labels"):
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
