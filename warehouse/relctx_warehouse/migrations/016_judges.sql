-- The results of `relctx judges`. docs/commands.md describes the columns.

CREATE TABLE _judge_agreement (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    measure VARCHAR NOT NULL,
    estimate DOUBLE,
    std_error DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    items BIGINT NOT NULL,
    topics BIGINT NOT NULL,
    skipped BIGINT NOT NULL,
    best VARCHAR,
    versus_best DOUBLE,
    versus_best_p DOUBLE,
    ceiling BOOLEAN NOT NULL,
    reference VARCHAR NOT NULL,
    reference_rate DOUBLE NOT NULL,
    generalises_over VARCHAR,
    held_fixed VARCHAR,
    note VARCHAR
);

CREATE TABLE _judge_bias (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    feature VARCHAR,
    category VARCHAR,
    estimate DOUBLE,
    std_error DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    judge_slope DOUBLE,
    reference_slope DOUBLE,
    reference_ci_low DOUBLE,
    reference_ci_high DOUBLE,
    p_value DOUBLE,
    p_adjusted DOUBLE,
    significant BOOLEAN NOT NULL,
    finding VARCHAR,
    pattern VARCHAR,
    factor DOUBLE,
    p_weights DOUBLE,
    p_weights_adjusted DOUBLE,
    items BIGINT NOT NULL,
    topics BIGINT NOT NULL,
    generalises_over VARCHAR,
    held_fixed VARCHAR,
    note VARCHAR
);

CREATE TABLE _judge_systems (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    system VARCHAR NOT NULL,
    measure VARCHAR NOT NULL,
    estimate DOUBLE,
    std_error DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    judge_score DOUBLE,
    reference_score DOUBLE,
    topics BIGINT NOT NULL,
    reference_topics BIGINT NOT NULL,
    judged_share DOUBLE,
    reference_judged_share DOUBLE,
    note VARCHAR
);

CREATE TABLE _judge_confusion (
    run_id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    context VARCHAR NOT NULL,
    judge VARCHAR NOT NULL,
    reference_grade VARCHAR NOT NULL,
    judge_grade VARCHAR NOT NULL,
    reference_position BIGINT NOT NULL,
    judge_position BIGINT NOT NULL,
    items DOUBLE NOT NULL
);

-- These reserve the names of the views, which views.sql defines.
CREATE VIEW judge_agreement AS SELECT 1;
CREATE VIEW judge_bias AS SELECT 1;
CREATE VIEW judge_systems AS SELECT 1;
CREATE VIEW judge_confusion AS SELECT 1;
