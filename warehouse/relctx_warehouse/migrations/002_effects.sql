-- The results of `relctx effects`. docs/commands.md describes the columns.

CREATE TABLE _effect_summary (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    question VARCHAR NOT NULL,
    p_value DOUBLE,
    p_adjusted DOUBLE,
    significant BOOLEAN NOT NULL,
    features VARCHAR,
    judgements BIGINT NOT NULL,
    participants BIGINT NOT NULL,
    pages BIGINT NOT NULL,
    note VARCHAR,
    categories VARCHAR,
    generalises_over VARCHAR,
    outcome VARCHAR NOT NULL,
    adjusted_for VARCHAR
);

CREATE TABLE _effect_rates (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    "group" VARCHAR NOT NULL,
    judgements BIGINT NOT NULL,
    rate DOUBLE NOT NULL,
    ci_low DOUBLE,
    ci_high DOUBLE,
    mean_grade DOUBLE
);

CREATE TABLE _effect_slopes (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    "group" VARCHAR NOT NULL,
    feature VARCHAR NOT NULL,
    category VARCHAR NOT NULL,
    slope DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    p_adjusted DOUBLE,
    differs BOOLEAN NOT NULL,
    p_differs DOUBLE,
    low_up_to DOUBLE,
    high_from DOUBLE,
    rate_low DOUBLE,
    rate_high DOUBLE,
    note VARCHAR
);

CREATE TABLE _effect_contrasts (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    feature VARCHAR NOT NULL,
    "group" VARCHAR NOT NULL,
    versus VARCHAR NOT NULL,
    difference DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    p_adjusted DOUBLE,
    question VARCHAR NOT NULL
);

-- These reserve the names of the views, which views.sql defines.
CREATE VIEW effect_summary AS SELECT 1;
CREATE VIEW effect_rates AS SELECT 1;
CREATE VIEW effect_slopes AS SELECT 1;
CREATE VIEW effect_contrasts AS SELECT 1;
