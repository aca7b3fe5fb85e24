-- Format 1. These tables are private. Each $placeholder becomes the catalogue's feature columns.

CREATE TABLE _format (version INTEGER NOT NULL);

-- False from the first page written until links, PageRank and matches are up to date.
CREATE TABLE _state (settled BOOLEAN NOT NULL);
INSERT INTO _state VALUES (true);

CREATE TABLE _pages (
    page_id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    file VARCHAR NOT NULL,  -- the file on disk: the page itself, or its archive
    origin VARCHAR NOT NULL,  -- file, capture or recapture
    archive_url VARCHAR,
    sent_charset VARCHAR,
    content_hash VARCHAR NOT NULL,
    encoding VARCHAR NOT NULL,
    layout VARCHAR NOT NULL,
    extractor_version INTEGER NOT NULL,
    assets VARCHAR NOT NULL,  -- JSON: each path or URL looked for, and a stamp that detects changes
    own_url VARCHAR,
    base_href VARCHAR,
    hrefs VARCHAR NOT NULL,  -- JSON: each href, and its count
    shortfalls VARCHAR[] NOT NULL,
    $page_features
);

CREATE TABLE _listed_urls (page_id BIGINT NOT NULL, url VARCHAR NOT NULL);

-- What depends on the page's URL, which may be learned after extraction.
CREATE TABLE _addresses (
    page_id BIGINT NOT NULL,
    url VARCHAR,
    url_key VARCHAR,
    host VARCHAR,
    $links_features
);

CREATE TABLE _links (page_id BIGINT NOT NULL, url_key VARCHAR NOT NULL, host VARCHAR NOT NULL);

CREATE TABLE _ranks (page_id BIGINT NOT NULL, $collection_features);

-- From --page-scores. These replace the feature's computed PageRank. The key is a url_key or host.
CREATE TABLE _page_scores (feature VARCHAR NOT NULL, key VARCHAR NOT NULL, score DOUBLE NOT NULL);

CREATE TABLE _redirects (url VARCHAR NOT NULL, target VARCHAR NOT NULL);

CREATE TABLE _problems (
    source VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    origin VARCHAR NOT NULL,
    archive_url VARCHAR,
    reason VARCHAR NOT NULL
);

CREATE TABLE _studies (
    study VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    contexts VARCHAR[] NOT NULL,
    stage_derived BOOLEAN NOT NULL,
    features VARCHAR[] NOT NULL  -- the contexts that --feature named
);

-- One row of a judgement table. `relevant` is NULL where the page was left unjudged.
CREATE TABLE _rows (
    study VARCHAR NOT NULL,
    line BIGINT NOT NULL,
    page VARCHAR NOT NULL,
    url VARCHAR,
    participant VARCHAR,
    session VARCHAR,
    time VARCHAR,
    session_start VARCHAR,
    session_end VARCHAR,
    grade VARCHAR,
    relevant BOOLEAN,
    context_values VARCHAR[] NOT NULL  -- in the order of _studies.contexts
);

-- From --page-features. A feature has numbers or labels.
CREATE TABLE _page_values (
    study VARCHAR NOT NULL,
    page VARCHAR NOT NULL,
    feature VARCHAR NOT NULL,
    number DOUBLE,
    label VARCHAR
);

CREATE TABLE _rejected_rows (study VARCHAR NOT NULL, line BIGINT NOT NULL, reason VARCHAR NOT NULL);

-- Each id in a study, with the page that it names, or the reason for no match and a likely page.
CREATE TABLE _matches (
    study VARCHAR NOT NULL,
    page VARCHAR NOT NULL,
    page_id BIGINT,
    reason VARCHAR,
    likely VARCHAR
);

CREATE TABLE _runs (
    run_id BIGINT NOT NULL,
    command VARCHAR NOT NULL,
    finished_at TIMESTAMP NOT NULL,  -- UTC
    seed BIGINT NOT NULL,
    settings VARCHAR NOT NULL,  -- JSON
    versions VARCHAR NOT NULL,  -- JSON
    input_hash VARCHAR NOT NULL
);

CREATE TABLE _gains (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    "group" VARCHAR NOT NULL,
    category VARCHAR NOT NULL,
    documents BIGINT NOT NULL,
    gain DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    p_value DOUBLE,
    p_adjusted DOUBLE,
    significant BOOLEAN NOT NULL,
    thesis_gain DOUBLE,
    thesis_significant BOOLEAN NOT NULL,
    note VARCHAR,
    features VARCHAR,
    q_value DOUBLE,
    accuracy DOUBLE,
    true_positive_rate DOUBLE,
    true_negative_rate DOUBLE,
    auc DOUBLE,
    thesis_cutoff DOUBLE,
    detectable_gain DOUBLE,
    averaging_gain DOUBLE,
    shuffled_labels BOOLEAN NOT NULL
);

CREATE TABLE _selections (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    "group" VARCHAR NOT NULL,
    category VARCHAR NOT NULL,
    feature VARCHAR NOT NULL,
    selection_rate DOUBLE NOT NULL
);

-- Each list has a value for each split, repeat by repeat.
CREATE TABLE _splits (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    "group" VARCHAR NOT NULL,
    category VARCHAR NOT NULL,
    folds BIGINT NOT NULL,
    accuracy DOUBLE[] NOT NULL,
    true_positive_rate DOUBLE[] NOT NULL,
    true_negative_rate DOUBLE[] NOT NULL,
    auc DOUBLE[] NOT NULL
);

-- Each list has a value for each repeat.
CREATE TABLE _predictions (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    "group" VARCHAR NOT NULL,
    category VARCHAR NOT NULL,
    page_id BIGINT,
    page VARCHAR NOT NULL,
    relevant BOOLEAN NOT NULL,
    folds BIGINT[] NOT NULL,
    probabilities DOUBLE[] NOT NULL
);

CREATE TABLE _impacts (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    gain DOUBLE,
    shuffled_gain DOUBLE,
    p_value DOUBLE,
    p_adjusted DOUBLE,
    significant BOOLEAN NOT NULL,
    unit VARCHAR,
    groups BIGINT NOT NULL,
    documents BIGINT NOT NULL,
    permutations BIGINT NOT NULL,
    note VARCHAR,
    shuffles DOUBLE[] NOT NULL
);

-- A hash of what a run read for each context, so that a report can tell if it has changed.
CREATE TABLE _inputs (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    digest VARCHAR NOT NULL
);

CREATE TABLE _catalogue (name VARCHAR NOT NULL, category VARCHAR NOT NULL, description VARCHAR NOT NULL);
