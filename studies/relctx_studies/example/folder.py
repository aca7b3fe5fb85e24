"""The example as a researcher's files: a folder of pages, and a table for each study."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from random import Random

import pandas as pd

from relctx_files.errors import InputError
from relctx_studies.example.design import PLANTED, STUDIES
from relctx_studies.example.searchers import judgements
from relctx_studies.example.web import ExamplePage, HtmlWriter, assets, plan_pages

WAREHOUSE = "relctx.duckdb"
_TITLE = "Synthetic example studies, written by `relctx demo`."


def example_files(seed: int) -> dict[str, bytes]:
    """The content of each of the example's files, by its path in the example's folder."""
    rng = Random(seed)
    files = {f"pages/assets/{name}": content for name, content in assets(rng)}
    return files | {name: text.encode() for name, text in _texts(seed, rng)}


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds files, unless its README marks it as the example's."""
    readme = folder / "README.txt"
    is_example = readme.is_file() and readme.read_bytes().startswith(_TITLE.encode())
    if not is_example and folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: this folder holds other files.\nGive a new or empty folder.")


def _texts(seed: int, rng: Random) -> Iterator[tuple[str, str]]:
    lines = [_TITLE, f"Seed: {seed}", "Planted effects:", *(f"  {effect}" for effect in PLANTED)]
    yield "README.txt", "\n".join(lines) + "\n"
    study_file = Path(__file__).with_name("study.toml").read_text("utf-8")
    yield "study.toml", study_file.replace("seed = 1", f"seed = {seed}")
    for design in STUDIES:
        pages = plan_pages(design, rng)
        writer = HtmlWriter(pages, rng)
        yield from ((f"pages/{page.file}", writer.html(page)) for page in pages)
        rows = pd.DataFrame(judgements(design, pages, rng))
        yield f"{design.name}.csv", rows.to_csv(index=False)
        if (effect := design.effects[0]).context in rows:
            qrels, run = _ranking(rows[rows[effect.context] == effect.favouring], pages)
            yield f"{effect.favouring}.qrels", qrels
            yield f"{effect.favouring}.run", run


def _ranking(rows: pd.DataFrame, pages: list[ExamplePage]) -> tuple[str, str]:
    """One group's qrels, and a TREC run that ranks their pages by quality alone."""
    votes = rows.groupby(["topic", "file"])["relevant"].mean()
    verdicts = (votes[votes != 0.5] > 0.5).astype(int)
    qrels = (f"{topic} 0 {file} {grade}\n" for (topic, file), grade in verdicts.items())
    judged = [page for page in pages if (page.topic, page.file) in verdicts]
    judged.sort(key=lambda page: (page.topic, -page.quality))
    run = (
        f"{topic} Q0 {page.file} {rank} {page.quality:.6f} synthetic\n"
        for topic, ranked in groupby(judged, key=lambda page: page.topic)
        for rank, page in enumerate(ranked, 1)
    )
    return "".join(qrels), "".join(run)
