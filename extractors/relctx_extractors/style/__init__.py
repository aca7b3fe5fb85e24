"""A page's CSS: its rules, the cascade and the body's colours."""
