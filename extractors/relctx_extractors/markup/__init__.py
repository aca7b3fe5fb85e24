"""A page's HTML: its tags, words and links."""
