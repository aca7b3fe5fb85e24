"""Results as tables for the terminal.

The command line loads these modules even for `--help`, so they import pandas only for its types.
"""
