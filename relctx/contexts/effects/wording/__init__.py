"""The results of `effects` in words and figures, for the terminal, notebooks, pages and papers."""
