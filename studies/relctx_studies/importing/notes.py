"""What an import tells the user about its reading of a file."""


class Caution(str):
    """A note that is shown as a warning, because the results may be wrong unless the user acts."""
