"""Helpers for the tests of reports and of LaTeX."""

import shutil
import subprocess
from contextlib import contextmanager
from unittest.mock import patch

import pandas as pd
import pytest
from lxml import html

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX")


needs_acmart = pytest.mark.skipif(
    not shutil.which("kpsewhich")
    or subprocess.run(["kpsewhich", "acmart.cls"], capture_output=True).returncode,
    reason="needs ACM's template",
)


@contextmanager
def undrawn():
    """For a test that reads only words and tables: charts are built, but not rendered.

    It serves as a decorator too.
    """
    with (
        patch("relctx.report.page.html.inline_svg", return_value="<svg></svg>"),
        patch("relctx.report.paper.files.as_pdf", return_value=b"%PDF"),
    ):
        yield


def table(name, folder="."):
    """A table of the paper in a folder."""
    return pd.read_csv(f"{folder}/paper/{name}.csv", encoding="utf-8-sig")


def text_of(path, section):
    return " ".join(html.parse(path).getroot().get_element_by_id(section).text_content().split())


def compiled(folder, name):
    """Run pdfLaTeX once, and return what it prints."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
    result = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stdout[-2000:]
    return result.stdout


def compiled_in_article(folder, body, size=10):
    """Compile some LaTeX on the narrow page of a standard article, with booktabs alone."""
    start = rf"\documentclass[{size}pt]{{article}}\usepackage{{booktabs}}\begin{{document}}"
    (folder / "article.tex").write_text(f"{start}\n{body}\n\\end{{document}}\n", "utf-8")
    return compiled(folder, "article")
