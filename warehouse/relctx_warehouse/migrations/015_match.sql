-- Queries, the documents' text, and the category `match`.

CREATE TABLE _texts (page_id BIGINT NOT NULL, title VARCHAR, text VARCHAR NOT NULL);

-- From --queries. Topics that were not judged are kept for reranking.
CREATE TABLE _queries (study VARCHAR NOT NULL, topic VARCHAR NOT NULL, query VARCHAR NOT NULL);

-- From --language.
CREATE TABLE _languages (study VARCHAR NOT NULL, language VARCHAR NOT NULL);

CREATE TABLE _match_features (
    study VARCHAR NOT NULL,
    topic VARCHAR,
    query VARCHAR NOT NULL,
    page_id BIGINT NOT NULL,
    query_word_share DOUBLE,
    query_title_share DOUBLE,
    query_phrase DOUBLE,
    query_first_position DOUBLE,
    query_density DOUBLE,
    query_bm25 DOUBLE
);

-- How a study's features were computed, and a hash of all that they were computed from.
CREATE TABLE _match_inputs (
    study VARCHAR NOT NULL,
    language VARCHAR NOT NULL,
    digest VARCHAR NOT NULL
);

-- At most one row: the model of --with semantic. `folder` is NULL for the pinned model.
CREATE TABLE _sentence_model (name VARCHAR NOT NULL, folder VARCHAR, checksum VARCHAR NOT NULL);

-- That model's vectors, each of length 1.
CREATE TABLE _page_vectors (page_id BIGINT NOT NULL, vector FLOAT[] NOT NULL);
CREATE TABLE _query_vectors (study VARCHAR NOT NULL, query VARCHAR NOT NULL, vector FLOAT[] NOT NULL);

-- These reserve the names of the views, which views.sql defines.
CREATE VIEW page_texts AS SELECT 1;
CREATE VIEW match_features AS SELECT 1;
CREATE VIEW match_settings AS SELECT 1;
