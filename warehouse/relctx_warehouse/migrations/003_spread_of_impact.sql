-- The standard deviation of a study's own gain over the repeats of `relctx impact`.
ALTER TABLE _impacts ADD COLUMN gain_sd DOUBLE;
