-- The contexts that hold a study's topics and queries, or NULL.
ALTER TABLE _studies ADD COLUMN topic_column VARCHAR;
ALTER TABLE _studies ADD COLUMN query_column VARCHAR;

-- True if the import was told that no column holds the participant.
ALTER TABLE _studies ADD COLUMN is_anonymous BOOLEAN DEFAULT false;

UPDATE _studies SET
    topic_column = CASE
        WHEN list_contains(contexts, 'topic') THEN 'topic'
        WHEN list_contains(contexts, 'topic_id') THEN 'topic_id'
        WHEN list_contains(contexts, 'qid') THEN 'qid'
        WHEN list_contains(contexts, 'query_id') THEN 'query_id'
    END,
    query_column = CASE WHEN list_contains(contexts, 'query') THEN 'query' END;
