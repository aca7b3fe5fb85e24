"""The same questions under other choices, beside the main results."""
