from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import relctx
from relctx.cli.streams import write_output

_FOLDER = Path()


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="The study's folder.")] = _FOLDER,
    schema: Annotated[
        bool, Option("--schema", help="Only print the JSON Schema of study files, for an editor.")
    ] = False,
) -> None:
    """Write study.toml for the judgements and pages in a folder."""
    if schema:
        from relctx.study.specification import json_schema  # It loads pydantic.

        write_output(json_schema())
    else:
        relctx.init_study(folder)
