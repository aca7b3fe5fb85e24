from typing import Annotated

from typer import Option

import relctx
from relctx.cli.options import Format, OutputFormat
from relctx.cli.printing import show


def features(
    all_features: Annotated[
        bool, Option("--all", help="List the optional categories too, with their sources.")
    ] = False,
    form: OutputFormat = Format.TABLE,
) -> None:
    """List the features and their definitions."""
    show(relctx.feature_catalogue(all_features=all_features), form)
