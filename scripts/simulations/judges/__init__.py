"""Error rates of `relctx judges` on synthetic test collections."""
