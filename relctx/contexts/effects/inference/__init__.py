"""The tests and the estimates of `relctx effects`. They work on arrays, and know no warehouse."""
