-- The grades in order, if they are labels whose order is known. A label may have a numeric code.
ALTER TABLE _studies ADD COLUMN scale STRUCT(label VARCHAR, code VARCHAR)[];
