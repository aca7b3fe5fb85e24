"""Measuring a page in headless Chromium."""
