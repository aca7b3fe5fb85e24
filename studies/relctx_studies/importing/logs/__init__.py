"""Judgements that were not saved as a table of judgements. Each reader here makes them one."""
