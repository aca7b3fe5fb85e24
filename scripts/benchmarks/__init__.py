"""Measurements of time and memory. docs/performance.md gives their results."""
