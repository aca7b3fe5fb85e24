-- For each context of a study, the file that it was joined from, or NULL.
ALTER TABLE _studies ADD COLUMN origins VARCHAR[];
