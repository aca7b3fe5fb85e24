"""Results as CSV, JSON and LaTeX, and the style of charts.

The command line loads these modules even for `--help`, so they import pandas only for its types.
"""
