-- What a warehouse needs in order to follow a project that moves, and to remove data.

-- The warehouse's own real path when it was last written. Earlier formats did not record it.
ALTER TABLE _state ADD COLUMN own_path VARCHAR;

-- The highest ids that were in use before a removal. They are never given out again.
ALTER TABLE _state ADD COLUMN last_run_id BIGINT DEFAULT 0;
ALTER TABLE _state ADD COLUMN last_page_id BIGINT DEFAULT 0;

-- Where each page lay before it, or the warehouse, moved. A row that equals the page's present
-- source marks a page that no extraction has seen since. An older warehouse may have moved already.
CREATE TABLE _former_sources (page_id BIGINT NOT NULL, source VARCHAR NOT NULL);
INSERT INTO _former_sources SELECT page_id, source FROM _pages;

-- The pages that their archive no longer held when it was last read.
CREATE TABLE _dropped_pages (page_id BIGINT NOT NULL);
