"""How the first screen of a document looks."""
