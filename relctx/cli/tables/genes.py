"""The summary of `select_genes`: each method's figures, its confusion table and its genes."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from rich.table import Column
from rich.text import Text

from relctx.cli.tables.layout import heading, paragraph, plain_table, table_lines

_GENES_SHOWN = 10
_KEY = (
    "Genes are selected again inside each training fold, and the samples of a learned class are "
    "held out. `selected` marks the genes chosen from all labelled samples, which are used to "
    "classify the other samples. --show genes and --show samples list them all."
)


def genes_table(summary: pd.DataFrame) -> Iterator[Text]:
    confusion = pd.DataFrame(summary.attrs["confusion"])
    genes = pd.DataFrame(summary.attrs["genes"])
    for row in summary.itertuples():
        yield heading(f"Method {row.method}")
        yield from _figures(row)
        yield Text()
        yield from _confusion(confusion[confusion["method"] == row.method])
        yield Text()
        yield from _genes(genes[genes["method"] == row.method])
        yield Text()
    yield from paragraph(_KEY, "dim")


def _figures(row: Any) -> Iterator[Text]:
    figures = {
        "accuracy": f"{row.accuracy:.1f}% (95% interval {row.ci_low:.1f} to {row.ci_high:.1f}); "
        f"the largest class has {row.majority:.1f}%",
        "log likelihood": f"{row.log_likelihood:.3f} nats",
        "genes": f"{row.genes:.1f} on average, after {row.evaluations:,.0f} evaluations",
    }
    if row.unclassified > 0:
        figures["unclassified"] = f"{row.unclassified:.1f}%"
        if row.unclassified < 100:
            figures["unclassified"] += f"; {row.classified_accuracy:.1f}% of the others are right"
    return table_lines([Column(), Column()], figures.items(), indent=2)


def _confusion(cells: pd.DataFrame) -> Iterator[Text]:
    table = cells.pivot_table("samples", "actual", "predicted", sort=False).round(1)
    not_learned = {name: f"{name} (not learned)" for name in cells["actual"][~cells["held_out"]]}
    return plain_table(table.rename(not_learned).rename_axis("actual \\ predicted").reset_index())


def _genes(genes: pd.DataFrame) -> Iterator[Text]:
    """The genes chosen most often, and the finally selected ones too if there are few."""
    is_shown = genes["gene"].isin(genes["gene"][:_GENES_SHOWN])
    if genes["selected"].sum() <= _GENES_SHOWN:
        is_shown |= genes["selected"]
    shown = genes.loc[is_shown, ["gene"]]
    shown["chosen in"] = genes["selection_rate"].map("{:.0%}".format)
    shown["selected"] = genes["selected"].map({True: "yes", False: ""})
    yield from plain_table(shown, right_aligned=["chosen in"])
    if len(shown) < len(genes):
        yield Text(f"and {len(genes) - len(shown):,} more")
