"""Writing the example as a researcher's files: a folder of pages, and a table for each study."""

from itertools import groupby
from pathlib import Path
from random import Random

import pandas as pd

from relctx_files.errors import InputError
from relctx_studies.example.design import PLANTED, STUDIES
from relctx_studies.example.searchers import judgements
from relctx_studies.example.web import ExamplePage, HtmlWriter, plan_pages, write_assets

WAREHOUSE = "relctx.duckdb"
_TITLE = "Synthetic example studies, written by `relctx demo`."


def write_example(folder: Path, seed: int) -> tuple[Path, list[Path]]:
    """Write the example to a new or empty folder, or over an earlier example.

    Returns the folder of pages and the path of each study's table.
    """
    try:
        _prepare_folder(folder, seed)
        _write_study_file(folder, seed)
        return _write(folder, Random(seed))
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: {error.strerror}.\nGive a folder that can be written."
        ) from None


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds files, unless its README marks it as the example's."""
    readme = folder / "README.txt"
    is_example = readme.is_file() and readme.read_bytes().startswith(_TITLE.encode())
    if not is_example and folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: this folder holds other files.\nGive a new or empty folder.")


def _prepare_folder(folder: Path, seed: int) -> None:
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    lines = [_TITLE, f"Seed: {seed}", "Planted effects:", *(f"  {effect}" for effect in PLANTED)]
    (folder / "README.txt").write_text("\n".join(lines) + "\n", "utf-8")


def _write_study_file(folder: Path, seed: int) -> None:
    text = Path(__file__).with_name("study.toml").read_text("utf-8")
    (folder / "study.toml").write_text(text.replace("seed = 1", f"seed = {seed}"), "utf-8")


def _write(folder: Path, rng: Random) -> tuple[Path, list[Path]]:
    web, tables = folder / "pages", []
    write_assets(web / "assets", rng)
    for design in STUDIES:
        pages = plan_pages(design, rng)
        writer = HtmlWriter(pages, rng)
        (web / design.name).mkdir(exist_ok=True)
        for page in pages:
            (web / page.file).write_bytes(writer.html(page).encode())
        tables.append(folder / f"{design.name}.csv")
        rows = pd.DataFrame(judgements(design, pages, rng))
        rows.to_csv(tables[-1], index=False)
        if (effect := design.effects[0]).context in rows:
            favouring = rows[rows[effect.context] == effect.favouring]
            _write_ranking(folder / effect.favouring, favouring, pages)
    return web, tables


def _write_ranking(stem: Path, rows: pd.DataFrame, pages: list[ExamplePage]) -> None:
    """Write one group's qrels, and a TREC run that ranks their pages by quality alone."""
    votes = rows.groupby(["topic", "file"])["relevant"].mean()
    verdicts = (votes[votes != 0.5] > 0.5).astype(int)
    qrels = (f"{topic} 0 {file} {grade}\n" for (topic, file), grade in verdicts.items())
    stem.with_suffix(".qrels").write_text("".join(qrels), "utf-8")
    judged = [page for page in pages if (page.topic, page.file) in verdicts]
    judged.sort(key=lambda page: (page.topic, -page.quality))
    run = (
        f"{topic} Q0 {page.file} {rank} {page.quality:.6f} synthetic\n"
        for topic, ranked in groupby(judged, key=lambda page: page.topic)
        for rank, page in enumerate(ranked, 1)
    )
    stem.with_suffix(".run").write_text("".join(run), "utf-8")
