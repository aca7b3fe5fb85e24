"""Reading users' files: errors, paths, limits, compression, archives, decoding and tables.

This package imports no other part of relctx, and is private to it.
"""
