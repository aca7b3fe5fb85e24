"""What a study file asks: its hypotheses, their checks, and its exploratory tests."""
