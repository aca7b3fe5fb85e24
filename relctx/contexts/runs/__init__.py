"""Running, resuming and storing an analysis, and telling whether it is still current."""
