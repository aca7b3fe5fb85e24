"""Documents other than web pages: plain text, Markdown and PDF."""
