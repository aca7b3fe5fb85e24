"""Tools for developers. Run one from the top of a checkout, as `python -m scripts.NAME`."""
