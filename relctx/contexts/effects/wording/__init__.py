"""The results of `effects` in words, which the terminal, the report and the paper share."""
