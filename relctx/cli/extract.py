from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import relctx
from relctx.cli.options import Db, Jobs, Scheduler


def extract(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH]...", help="Folders, pages, or archives (WARC, WACZ, zip)."),
    ] = None,
    urls: Annotated[
        Path | None, Option(metavar="TABLE", help="A table with the columns file and url.")
    ] = None,
    page_scores: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Scores by url or host, to use in place of PageRank."),
    ] = None,
    include: Annotated[
        list[str] | None, Option(metavar="text,pdf", help="Read these kinds of document too.")
    ] = None,
    with_categories: Annotated[
        list[str] | None,
        Option(
            "--with",
            metavar="NAMES",
            help="Add reading or appearance features. Store the text, for match, or semantic for "
            "its meaning too.",
        ),
    ] = None,
    sentence_model: Annotated[
        Path | None,
        Option(metavar="DIR", help="The model for --with semantic. Default: a 24 MB download."),
    ] = None,
    screenshots: Annotated[
        Path | None,
        Option(metavar="DIR", help="Measure appearance on these images, named after their pages."),
    ] = None,
    judged_only: Annotated[
        bool, Option("--judged-only", help="Read only the documents that imported studies name.")
    ] = False,
    capture: Annotated[
        str | None,
        Option(metavar="first|last", help="Which to keep, if an archive holds a page twice."),
    ] = None,
    render: Annotated[
        bool, Option("--render", help="Measure sizes and colours in headless Chromium.")
    ] = False,
    chromium: Annotated[
        str | None,
        Option(metavar="PATH", help="The browser. Default: $RELCTX_CHROMIUM, else from PATH."),
    ] = None,
    render_timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Time limit for each page. Default: 30.")
    ] = None,
    db: Db = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Compute the features of saved pages. Unchanged pages are skipped."""
    relctx.extract_pages(
        paths or [],
        db=db,
        urls=urls,
        page_scores=page_scores,
        include=include or [],
        with_categories=with_categories or [],
        sentence_model=sentence_model,
        screenshots=screenshots,
        judged_only=judged_only,
        capture=capture,
        render=render,
        chromium=chromium,
        render_timeout=render_timeout,
        jobs=jobs,
        scheduler=scheduler,
    )
