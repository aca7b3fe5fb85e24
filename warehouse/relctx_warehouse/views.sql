-- The public views, except `judgements`, which has its own file. They use no extension or macro.

CREATE OR REPLACE VIEW features AS
SELECT page_id, name, url, $feature_names
FROM _pages
JOIN _addresses USING (page_id)
LEFT JOIN _ranks USING (page_id)
ANTI JOIN _screenshots ON screenshot_id = _pages.page_id;

CREATE OR REPLACE VIEW pages AS
SELECT page_id, name, url, source, content_hash, nullif(encoding, '') AS encoding,
    CASE WHEN kind = 'html' THEN layout END AS layout, extractor_version, kind, page_count
FROM _pages
JOIN _addresses USING (page_id)
ANTI JOIN _screenshots ON screenshot_id = _pages.page_id;

CREATE OR REPLACE VIEW reading_features AS
SELECT page_id, name, $reading_names FROM _pages JOIN _reading USING (page_id);

CREATE OR REPLACE VIEW appearance_features AS
SELECT p.page_id, p.name, $appearance_names
FROM _pages AS p
LEFT JOIN _screenshots AS s ON s.shows = p.page_id
JOIN _appearance AS a ON a.page_id = coalesce(s.screenshot_id, p.page_id)
ANTI JOIN _screenshots AS hidden ON hidden.screenshot_id = p.page_id;

CREATE OR REPLACE VIEW page_texts AS
SELECT page_id, name, title, text FROM _pages JOIN _texts USING (page_id);

CREATE OR REPLACE VIEW match_features AS
SELECT m.*, round(list_inner_product(q.vector::DOUBLE[], p.vector::DOUBLE[]), 6) AS query_cosine
FROM _match_features AS m
LEFT JOIN _query_vectors AS q USING (study, query)
LEFT JOIN _page_vectors AS p USING (page_id);

CREATE OR REPLACE VIEW match_settings AS
SELECT study, language, name AS sentence_model, checksum AS sentence_model_sha256
FROM _match_inputs LEFT JOIN _sentence_model ON true;

CREATE OR REPLACE VIEW feature_catalogue AS SELECT * FROM _catalogue;

CREATE OR REPLACE VIEW extraction_problems AS
SELECT source, reason, NULL::BIGINT AS page_id FROM _problems
UNION ALL
SELECT source, unnest(shortfalls), page_id FROM _pages;

CREATE OR REPLACE VIEW runs AS SELECT * FROM _runs;

CREATE OR REPLACE VIEW context_gains AS SELECT * FROM _gains;

CREATE OR REPLACE VIEW selected_features AS
SELECT * FROM _selections
JOIN (SELECT DISTINCT run_id, shuffled_labels FROM _gains) USING (run_id);

CREATE OR REPLACE VIEW split_scores AS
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

CREATE OR REPLACE VIEW predictions AS
SELECT
    run_id, study, context, "group", category, page_id, page, relevant,
    unnest(generate_series(1, len(folds))) AS "repeat",
    unnest(folds) AS fold,
    unnest(probabilities) AS probability,
    shuffled_labels,
    topic,
    weight
FROM _predictions
JOIN (SELECT DISTINCT run_id, shuffled_labels FROM _gains) USING (run_id);

CREATE OR REPLACE VIEW context_impact AS SELECT * EXCLUDE (shuffles) FROM _impacts;

CREATE OR REPLACE VIEW impact_shuffles AS
SELECT
    run_id, study, context,
    unnest(generate_series(1, len(shuffles))) AS shuffle,
    unnest(shuffles) AS gain
FROM _impacts;

CREATE OR REPLACE VIEW custom_features AS
SELECT study, page_id, page, feature, number, label
FROM _page_values LEFT JOIN _matches USING (study, page);

CREATE OR REPLACE VIEW effect_summary AS SELECT * FROM _effect_summary;

CREATE OR REPLACE VIEW effect_rates AS SELECT * FROM _effect_rates;

CREATE OR REPLACE VIEW effect_slopes AS SELECT * FROM _effect_slopes;

CREATE OR REPLACE VIEW effect_contrasts AS SELECT * FROM _effect_contrasts;

CREATE OR REPLACE VIEW judge_agreement AS SELECT * FROM _judge_agreement;

CREATE OR REPLACE VIEW judge_bias AS SELECT * FROM _judge_bias;

CREATE OR REPLACE VIEW judge_systems AS SELECT * FROM _judge_systems;

CREATE OR REPLACE VIEW judge_confusion AS SELECT * FROM _judge_confusion;
