-- Documents other than web pages, and the optional categories of features.

ALTER TABLE _pages ADD COLUMN kind VARCHAR DEFAULT 'html';
ALTER TABLE _pages ADD COLUMN page_count BIGINT;  -- of a PDF

-- A page has a row here if the category was measured on it.
CREATE TABLE _reading (page_id BIGINT NOT NULL, $reading_features);
CREATE TABLE _appearance (page_id BIGINT NOT NULL, thumbnail BLOB, $appearance_features);

-- Every screenshot is stored as a page. One that shows another page gives that page its
-- appearance, and is left out of the public views.
CREATE TABLE _screenshots (screenshot_id BIGINT NOT NULL, shows BIGINT NOT NULL);

-- These reserve the names of the views, which views.sql defines.
CREATE VIEW reading_features AS SELECT 1;
CREATE VIEW appearance_features AS SELECT 1;
