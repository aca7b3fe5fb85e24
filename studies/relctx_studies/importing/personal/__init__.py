"""Recognising personal data, and keeping it out of the warehouse."""
