"""Results as CSV, JSON and LaTeX, the style of charts, and the writing of output files.

The command line loads these modules even for `--help`, so they import pandas only for its types.
"""
