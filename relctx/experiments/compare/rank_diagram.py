"""Demšar's critical-difference diagram, for Bonferroni and Dunn's test against one reference."""

import io
import os
from functools import partial
from pathlib import Path

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from relctx.experiments.compare.ranks import rank_models
from relctx.output.chart_style import BLUE, GREY, STYLE
from relctx.output.checksums import has_valid_checksum, with_checksum
from relctx.output.files import OutputFile, check_files, write_files
from relctx_files.errors import InputError
from relctx_files.paths import PathLike

_FORMATS = (".pdf", ".png", ".svg")
_ADVICE = "Move it, or give --diagram another name."
_TOO_FEW = "--diagram needs two or more models that ran on two or more data sets.\nAdd some."


def check_diagram(path: PathLike, datasets: int, models: int) -> None:
    """Refuse a diagram that could not be drawn, before any model is trained."""
    if Path(path).suffix.lower() not in _FORMATS or not os.path.isdir(Path(path).parent):
        raise InputError(
            f"{path}: the diagram cannot be written here.\nGive a {', '.join(_FORMATS)} file in a "
            "folder that exists."
        )
    if min(datasets, models) < 2:
        raise InputError(_TOO_FEW)
    check_files([OutputFile(Path(path), b"", _is_own)], _ADVICE)


def draw_diagram(rows: pd.DataFrame, path: PathLike) -> None:
    if (ranked := rank_models(rows)) is None:
        raise InputError(_TOO_FEW)
    ranking, datasets = ranked
    models = rows["model"].unique()
    ranks, critical = ranking.mean_ranks, ranking.critical_difference
    order = np.argsort(ranks, kind="stable")
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure((6, 1.5 + 0.24 * len(models)), layout="constrained")
        axes = figure.subplots()
        plot = partial(axes.plot, clip_on=False)
        for height, rank in enumerate(ranks[order]):
            plot([1, rank, rank], [height, height, -1], color=GREY, linewidth=0.8)
        plot(ranks[order], range(len(order)), "o", color="black", markersize=4)
        span = np.clip([ranks[0] - critical, ranks[0] + critical], 1, len(models))
        label = f"within the critical difference ({critical:.2f}) of {models[0]}"
        plot(span, [-1, -1], color=BLUE, linewidth=5, solid_capstyle="butt", label=label, zorder=3)
        axes.set_yticks(range(len(order)), [f"{models[i]}  {ranks[i]:.2f}" for i in order])
        axes.set_xticks(range(1, len(models) + 1))
        axes.set(xlim=(1, len(models)), ylim=(len(models) - 0.5, -1))
        axes.tick_params(labeltop=True, labelbottom=False, top=True, bottom=False, left=False)
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        title = f"Mean rank by {rows['measure'].iloc[0]} over {datasets} data sets"
        axes.set_title(f"{title} (Friedman's p = {ranking.p_value:.2g})")
        figure.legend(loc="outside lower center")
        picture, suffix = io.BytesIO(), Path(path).suffix.lower()
        figure.savefig(picture, format=suffix[1:], dpi=200)
    content = with_checksum(picture.getvalue(), suffix)
    write_files([OutputFile(Path(path), content, _is_own)], _ADVICE)


def _is_own(path: Path) -> bool:
    return has_valid_checksum(path.read_bytes(), path.suffix)
