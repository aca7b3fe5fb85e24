"""The findings of an audit as sentences, which the terminal, the page and the paper share."""
