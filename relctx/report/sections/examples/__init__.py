"""Example pages behind each finding."""
