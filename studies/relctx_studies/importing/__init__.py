"""Reading a table or a log of judgements as a study."""
