-- The public views, but for `judgements`, which has its own file. Plain SQL: no extension, no macro.

CREATE VIEW features AS
SELECT page_id, name, url, {feature_names}
FROM _pages
JOIN _addresses USING (page_id)
LEFT JOIN _ranks USING (page_id);

CREATE VIEW pages AS
SELECT page_id, name, url, source, content_hash, encoding, layout, extractor_version
FROM _pages
JOIN _addresses USING (page_id);

CREATE VIEW feature_catalogue AS SELECT * FROM _catalogue;

CREATE VIEW extraction_problems AS
SELECT source, reason, NULL::BIGINT AS page_id FROM _problems
UNION ALL
SELECT source, unnest(shortfalls), page_id FROM _pages;

CREATE VIEW runs AS SELECT * FROM _runs;

CREATE VIEW context_gains AS SELECT * FROM _gains;

CREATE VIEW selected_features AS SELECT * FROM _selections;
