-- Made again at each import, with one column for each context of any study.

CREATE OR REPLACE VIEW judgements AS
SELECT
    r.study, m.page_id, r.participant, r.session, r.grade, r.relevant, r.page, r.line, r.time
    $context_columns
FROM _rows AS r
JOIN _studies AS s USING (study)
LEFT JOIN _matches AS m USING (study, page)
WHERE r.relevant IS NOT NULL;
