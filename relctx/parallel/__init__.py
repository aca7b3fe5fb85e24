"""Running independent tasks on every core, or on a cluster."""

from relctx.parallel.workers import Workers

__all__ = ["Workers"]
