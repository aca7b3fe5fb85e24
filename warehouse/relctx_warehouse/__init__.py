"""The DuckDB warehouse: its tables, views and migrations. Private to relctx."""
