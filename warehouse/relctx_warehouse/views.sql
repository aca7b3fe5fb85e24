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

CREATE VIEW selected_features AS
SELECT * FROM _selections
JOIN (SELECT DISTINCT run_id, shuffled_labels FROM _gains) USING (run_id);

CREATE VIEW split_scores AS
SELECT
    run_id, study, context, "group", category,
    (split - 1) // folds + 1 AS "repeat",
    (split - 1) % folds + 1 AS fold,
    (true_positive_rate[split] + true_negative_rate[split]) / 2 - 50 AS gain,
    accuracy[split] AS accuracy,
    true_positive_rate[split] AS true_positive_rate,
    true_negative_rate[split] AS true_negative_rate,
    auc[split] AS auc,
    shuffled_labels
FROM (SELECT *, unnest(generate_series(1, len(auc))) AS split FROM _splits)
JOIN (SELECT DISTINCT run_id, shuffled_labels FROM _gains) USING (run_id);

CREATE VIEW predictions AS
SELECT
    run_id, study, context, "group", category, page_id, page, relevant,
    unnest(generate_series(1, len(folds))) AS "repeat",
    unnest(folds) AS fold,
    unnest(probabilities) AS probability,
    shuffled_labels
FROM _predictions
JOIN (SELECT DISTINCT run_id, shuffled_labels FROM _gains) USING (run_id);

CREATE VIEW context_impact AS SELECT * EXCLUDE (shuffles) FROM _impacts;

CREATE VIEW impact_shuffles AS
SELECT
    run_id, study, context,
    unnest(generate_series(1, len(shuffles))) AS shuffle,
    unnest(shuffles) AS gain
FROM _impacts;

CREATE VIEW custom_features AS
SELECT study, page_id, page, feature, number, label
FROM _page_values LEFT JOIN _matches USING (study, page);
