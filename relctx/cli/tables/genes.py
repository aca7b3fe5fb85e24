"""The summary of `select_genes` at a glance, with its confusion table and its genes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.text import Text

from relctx.cli.tables.layout import pad, plain_table, wrapped
from relctx.output.text import visible

if TYPE_CHECKING:
    import pandas as pd

_GENES_SHOWN = 10


def genes_table(summary: pd.DataFrame) -> Iterator[Text]:
    import pandas as pd

    confusion, genes = (pd.DataFrame(summary.attrs[name]) for name in ("confusion", "genes"))
    for row in summary.itertuples():
        yield Text(visible(f"Method {row.method}"), "bold")
        yield from _figures(row)
        yield Text()
        cells = confusion[confusion["method"] == row.method]
        table = cells.pivot_table("samples", "actual", "predicted", sort=False).round(1)
        names = [
            n if held else f"{n} (not learned)"
            for n, held in dict(cells[["actual", "held_out"]].to_numpy()).items()
        ]
        yield from plain_table(
            table.set_axis(names).rename_axis("actual \\ predicted").reset_index()
        )
        yield Text()
        yield from _genes(genes[genes["method"] == row.method])
        yield Text()
    yield from wrapped(
        "Genes are selected anew inside each training fold, and a learned class's samples are held "
        "out. `selected` marks the choice from all labelled samples, which classifies the others. "
        "--show genes and --show samples list them all.",
        style="dim",
    )


def _figures(row: Any) -> Iterator[Text]:
    lines = {
        "accuracy": f"{row.accuracy:.1f}% (95% interval {row.ci_low:.1f} to {row.ci_high:.1f}); "
        f"the largest class has {row.majority:.1f}%",
        "log likelihood": f"{row.log_likelihood:.3f} nats",
        "genes": f"{row.genes:.1f} on average, after {row.evaluations:,.0f} evaluations",
    }
    if row.unclassified:
        rest = f"; {row.classified_accuracy:.1f}% of the others are right" * (
            row.unclassified < 100
        )
        lines["unclassified"] = f"{row.unclassified:.1f}%{rest}"
    return (Text(f"  {pad(name, 16)}{text}") for name, text in lines.items())


def _genes(genes: pd.DataFrame) -> Iterator[Text]:
    is_shown = genes["gene"].isin(genes["gene"][:_GENES_SHOWN])
    shown = genes[is_shown | (genes["selected"] & (genes["selected"].sum() <= _GENES_SHOWN))]
    rates = shown["selection_rate"].map("{:>9.0%}".format)
    marks = shown["selected"].map({True: "yes", False: ""})
    yield from plain_table(shown[["gene"]].assign(**{"chosen in": rates, "selected": marks}))
    if len(shown) < len(genes):
        yield Text(f"and {len(genes) - len(shown):,} more")
