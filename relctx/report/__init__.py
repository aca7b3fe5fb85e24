"""The report: one HTML page, and the files of a paper.

`evidence/` gathers the stored results. Each of the `sections/` turns them into `parts/`: findings,
tables and charts. `document.py` puts those in order, and `page/` and `paper/` write them out. The
sentences on an effect come from `contexts/effects/wording/`, which the terminal shares.
"""
