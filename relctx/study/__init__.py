"""The study file: reading it, checking it against the data, and doing all that it says."""
