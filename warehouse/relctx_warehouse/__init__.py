"""The DuckDB warehouse, and the one reader of users' tables. Private to relctx."""
