"""The LaTeX of a paper. Its methods and results need only the packages booktabs and graphicx."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from relctx.output.charts import Chart
from relctx.output.latex import Column, latex_prose, table_boxes, with_fallbacks
from relctx.output.text import capitalised, listed
from relctx.report.document import Document
from relctx.report.parts.section import Content, Finding, Section
from relctx.report.parts.tables import PaperTable
from relctx.report.references import Paragraph, Reference

BIBLIOGRAPHY = "relctx"
"""The name of the .bib file. A user's own file in the same folder is unlikely to have it."""

_MOST_ROWS = 200
"""A longer table is no part of a paper. It still has its files."""
_STATISTIC = re.compile(r"(?<![\w\\])p (?:=|\\ensuremath\{(?P<sign>[<>])\}) (?P<value>0\.\d+)")
_EVIDENCE = re.compile(r"\([^()]*(;|\$p )[^()]*\)\.$")
"""A bracket of statistics that ends a sentence."""
_PREAMBLE = r"""% Compile with pdflatex, twice. For another template, copy this folder and \input
% methods and results there, with the packages booktabs and graphicx.
\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=3cm]{geometry}
\usepackage{booktabs,graphicx}
\IfFileExists{placeins.sty}{\usepackage{placeins}}{\let\FloatBarrier\clearpage}
\setlength{\emergencystretch}{3em}
\setlength{\belowcaptionskip}{1ex}
\setcounter{topnumber}{4}
\setcounter{totalnumber}{6}
\renewcommand{\topfraction}{0.9}
\renewcommand{\bottomfraction}{0.6}
\renewcommand{\textfraction}{0.07}
\renewcommand{\floatpagefraction}{0.8}
"""
_DESCRIPTION = "\\providecommand{\\Description}[1]{}% ACM's template asks for one in each figure.\n"


def whole_document(document: Document, appendix: str = "") -> str:
    description = document.description
    authors = r" \and ".join(map(prose, description.authors)) if description else ""
    lines = [
        rf"\title{{{prose(document.title)}}}",
        rf"\author{{{authors}}}",
        r"\date{}",
        r"\begin{document}",
        r"\maketitle",
    ]
    if description and description.abstract:
        lines += [r"\begin{abstract}", _filled(prose(description.abstract)), r"\end{abstract}"]
    lines += [r"\section{Methods}", r"\input{methods}", r"\section{Results}", r"\input{results}"]
    if document.references:
        lines += [
            r"\FloatBarrier",
            r"% BibTeX is optional: without it, the list comes from references.tex.",
            r"\IfFileExists{\jobname.bbl}{}{\input{references}}",
            r"\bibliographystyle{plain}",
            rf"\bibliography{{{BIBLIOGRAPHY}}}",
        ]
    return _PREAMBLE + with_fallbacks("\n".join([*lines, appendix + "\\end{document}\n"]))


def methods(document: Document) -> str:
    """The chapters without a heading of their own, so that they fit any section of a paper."""
    blocks = []
    for chapter in document.methods:
        if chapter.paragraphs:
            blocks.append(rf"\subsection{{{prose(chapter.heading)}}}")
            blocks += map(_paragraph, chapter.paragraphs)
    # Named here, their characters get the fallbacks that BibTeX's list needs too.
    blocks += (f"% Cited: {prose(work.in_full)}" for work in document.references if work.study_key)
    comment = f"% The cited works are in {BIBLIOGRAPHY}.bib.\n"
    if document.description:  # The text has it in pieces, between which a line may break.
        comment += f"% The study file's checksum: {document.description.checksum}\n"
    return comment + _joined(blocks)


def reference_list(works: Sequence[Reference]) -> str:
    items = (rf"\bibitem{{{work.key}}} {_filled(prose(work.in_full))}" + "\n" for work in works)
    return f"\\begin{{thebibliography}}{{99}}\n{''.join(items)}\\end{{thebibliography}}\n"


def paper_charts(document: Document) -> list[Chart]:
    contents = [content for _, content in _sections(document)]
    beside = [chart for each in contents for finding in each.findings for chart in finding.charts]
    return list(dict.fromkeys(beside + [chart for each in contents for chart in _charts(each)]))


def results(document: Document) -> str:
    blocks: list[str] = []
    placed: set[Chart] = set()

    def figures(charts: Iterable[Chart]) -> Iterator[str]:
        for chart in charts:
            if chart not in placed:
                placed.add(chart)
                yield _figure(chart)

    has_many_studies = len({summary.name for summary in document.summaries}) > 1
    labels = {summary.name: summary.label for summary in document.summaries}
    for section, content in _sections(document):
        if not any(finding.title for finding in content.findings):
            blocks.append(rf"\subsection{{{prose(section.heading)}}}")
        tables = _tables(content)
        # The section's first paragraph cites its floats.
        floats: list[Chart | PaperTable] = [*_charts(content), *tables]
        if content.introduction or not content.findings:
            blocks.append(_filled(_citing(prose(content.introduction), floats)))
            floats = []
        for finding in content.findings:
            if finding.title:
                blocks.append(rf"\subsection{{{prose(finding.title)}}}")
            study = capitalised(labels[finding.study]) if has_many_studies else ""
            text = _finding(finding, study, [*finding.charts, *floats])
            blocks += [_filled(text), *figures(finding.charts)]
            floats = []
        blocks += [*figures(_charts(content)), *map(_table, tables)]
    return _DESCRIPTION + _joined(blocks)


def appendix(document: Document, charts: Sequence[Chart]) -> str:
    """The tables that the paper lacks, and some charts, each under the name of its file."""
    shown = {table for _, content in _sections(document) for table in _tables(content)}
    blocks = [r"\clearpage\section*{Further tables and figures}"]
    for table in [each for each in document.tables() if each not in shown]:
        title = rf"{prose(table.title)} \normalfont\small\texttt{{({table.name}.tex)}}"
        blocks.append(rf"\subsection*{{{title}}}\input{{{table.name}}}")
    for chart in charts:
        caption = rf"\texttt{{{chart.name}.pdf}}: {prose(chart.description)}"
        box = rf"\centering{_graphics(chart)}\par\footnotesize\raggedright{caption}"
        blocks.append(rf"\noindent\begin{{minipage}}{{\linewidth}}{box}\end{{minipage}}\bigskip")
    return "\n\n".join(blocks) + "\n"


def tabular(table: PaperTable) -> str:
    return with_fallbacks("\\par\\medskip\n".join(_boxes(table)))


def prose(text: str) -> str:
    """Escape text, and set its p-values as mathematics."""

    def statistic(found: re.Match[str]) -> str:
        return f"$p {found['sign'] or '='} {found['value']}$"

    return _STATISTIC.sub(statistic, latex_prose(text))


def _sections(document: Document) -> list[tuple[Section, Content]]:
    return [
        (section, content)
        for section, content in document.sections
        if section.is_in_paper and (content.findings or _tables(content) or _charts(content))
    ]


def _tables(content: Content) -> list[PaperTable]:
    tables = [*content.tables, *content.file_tables]
    return [table for table in tables if table.is_in_paper and len(table.shown) <= _MOST_ROWS]


def _charts(content: Content) -> Sequence[Chart]:
    return content.paper_charts or content.charts


def _boxes(table: PaperTable) -> list[str]:
    columns = [
        Column(header, list(cells), not table.is_text(header))
        for header, cells in table.shown.items()
    ]
    return table_boxes(columns, list(table.shown.index), table.caption, in_column=True)


def _finding(finding: Finding, study: str, floats: Sequence[Chart | PaperTable]) -> str:
    """The paragraph of a finding. `study` names its study, if the paper has several."""
    start = rf"\emph{{{prose(study)}.}} " if study else ""
    first, *others = (prose(text) for text in (finding.headline, *finding.details) if text)
    return start + " ".join([_citing(first, floats), *others])


def _citing(latex: str, floats: Sequence[Chart | PaperTable]) -> str:
    """End a sentence with some floats, as in "(Figures 1 and 2; Table 1)."."""
    kinds = []
    for kind, prefix, noun in ((Chart, "fig", "Figure"), (PaperTable, "tab", "Table")):
        if numbers := [rf"\ref{{{prefix}:{one.name}}}" for one in floats if isinstance(one, kind)]:
            kinds.append(f"{noun}{'s' * (len(numbers) > 1)}~{listed(numbers)}")
    if not kinds:
        return latex
    if not latex:
        return f"See {' and '.join(kinds)}."
    start = f"{latex.removesuffix(').')}; " if _EVIDENCE.search(latex) else f"{latex.rstrip('.')} ("
    return f"{start}{'; '.join(kinds)})."


def _figure(chart: Chart) -> str:
    environment, caption = "figure" if chart.is_panel else "figure*", prose(chart.description)
    lines = [
        rf"\begin{{{environment}}}[{'htbp' if chart.is_panel else 'tp'}]",
        r"\centering",
        _graphics(chart),
        _filled(rf"\caption{{{caption}}}"),
        _filled(rf"\Description{{{caption}}}"),
        rf"\label{{fig:{chart.name}}}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines)


def _graphics(chart: Chart) -> str:
    width = f"{chart.figure.get_figwidth():.1f}in" if chart.is_panel else r"\linewidth"
    return rf"\includegraphics[width={width},height=0.8\textheight,keepaspectratio]{{{chart.name}}}"


def _table(table: PaperTable) -> str:
    """A float for each page of the table."""
    first, *others = _boxes(table)
    title = prose(table.title)
    body = first if others else f"\\input{{{table.name}}}\n"
    floats = [rf"\caption{{{title}.}}\label{{tab:{table.name}}}" + f"\n{body}"]
    floats += (rf"\caption{{{title}, continued.}}" + f"\n{box}" for box in others)
    return "\n".join(f"\\begin{{table}}[htbp]\n{each}\\end{{table}}" for each in floats)


def _paragraph(paragraph: Paragraph) -> str:
    parts = (
        prose(part) if isinstance(part, str) else rf"~\cite{{{part.key}}}" for part in paragraph
    )
    return _filled("".join(parts).strip())


def _filled(latex: str) -> str:
    return textwrap.fill(latex.strip(), 100, break_long_words=False, break_on_hyphens=False)


def _joined(blocks: Iterable[str]) -> str:
    return with_fallbacks("\n\n".join(blocks) + "\n")
