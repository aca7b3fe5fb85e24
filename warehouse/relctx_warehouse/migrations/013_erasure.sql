-- The number of removals whose values may still lie in the file's unused bytes. Earlier formats
-- erased nothing, so a warehouse that has been used starts with one.
ALTER TABLE _state ADD COLUMN unerased_removals BIGINT DEFAULT 0;
UPDATE _state SET unerased_removals = 1 WHERE own_path IS NOT NULL OR EXISTS (FROM _studies);
