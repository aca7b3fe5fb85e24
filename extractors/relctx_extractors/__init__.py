"""Find saved pages and compute their features. This package is private to relctx."""
