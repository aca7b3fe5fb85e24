"""A study's pages and judgements as arrays, split into groups."""
