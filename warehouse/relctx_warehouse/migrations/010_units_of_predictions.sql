-- The units that a gain generalises over, and those that it holds fixed.
ALTER TABLE _gains ADD COLUMN generalises_over VARCHAR;
ALTER TABLE _gains ADD COLUMN held_fixed VARCHAR;
ALTER TABLE _impacts ADD COLUMN generalises_over VARCHAR;
ALTER TABLE _impacts ADD COLUMN held_fixed VARCHAR;

-- A document is a page for a topic, and has a weight among the documents of its class.
ALTER TABLE _predictions ADD COLUMN topic VARCHAR;
ALTER TABLE _predictions ADD COLUMN weight DOUBLE DEFAULT 1;
