"""The options that make a table of judgements out of what another tool has exported."""
