"""Results as tables for the terminal.

These modules load the numerical libraries, so a command imports its table only when it runs.
"""
