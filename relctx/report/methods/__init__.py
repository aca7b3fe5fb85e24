"""The methods of a report: the data, the measures, each section's tests, and the software."""
