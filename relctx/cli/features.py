import relctx
from relctx.cli.options import Format, OutputFormat
from relctx.cli.printing import show


def features(form: OutputFormat = Format.TABLE) -> None:
    """List the features and their definitions."""
    show(relctx.feature_catalogue(), form)
