"""The report as files for a paper."""
