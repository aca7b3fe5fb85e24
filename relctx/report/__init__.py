"""The report: one HTML page, and the tables and figures for a paper."""
