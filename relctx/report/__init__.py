"""Results as text for people and for other programs.

The command line loads these modules even for `--help`, so they import pandas only for its types.
"""
