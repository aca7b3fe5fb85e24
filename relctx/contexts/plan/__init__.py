"""`relctx plan`: the power of `effects` in a study that is yet to be run, by simulation."""
