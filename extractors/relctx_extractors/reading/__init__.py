"""How the main content of a document reads."""
