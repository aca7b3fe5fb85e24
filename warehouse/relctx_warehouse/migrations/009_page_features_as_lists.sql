-- From --page-features. A row for each cell is many times slower to read than a list for each page.

-- `position` counts from 1, in the order of the features' names. A numeric feature has no labels.
CREATE TABLE _page_features (
    study VARCHAR NOT NULL,
    position BIGINT NOT NULL,
    feature VARCHAR NOT NULL,
    labels VARCHAR[]
);

-- A value for each feature, or NULL. A label is given by its place in `labels`, counted from 0.
CREATE TABLE _described_pages (
    study VARCHAR NOT NULL,
    page VARCHAR NOT NULL,
    numbers DOUBLE[] NOT NULL
);

INSERT INTO _page_features
SELECT study, row_number() OVER (PARTITION BY study ORDER BY feature), feature,
    list_sort(list(DISTINCT label) FILTER (label IS NOT NULL))
FROM _page_values
GROUP BY study, feature;

INSERT INTO _described_pages
SELECT study, page, list(coalesce(number, list_position(labels, label) - 1) ORDER BY position)
FROM (SELECT DISTINCT study, page FROM _page_values)
JOIN _page_features USING (study)
LEFT JOIN _page_values USING (study, page, feature)
GROUP BY study, page;

DROP TABLE _page_values;

CREATE VIEW _page_values AS
SELECT study, page, feature,
    CASE WHEN labels IS NULL THEN cell END AS number,
    CASE WHEN labels IS NOT NULL THEN labels[cell::BIGINT + 1] END AS label
FROM (
    SELECT study, page, unnest(numbers) AS cell,
        unnest(generate_series(1, len(numbers))) AS position
    FROM _described_pages
)
JOIN _page_features USING (study, position)
WHERE cell IS NOT NULL;
