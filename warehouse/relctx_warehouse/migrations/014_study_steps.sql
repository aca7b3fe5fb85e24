-- What `relctx run` has done, each step with a hash of all that it rests on. An analysis has a run.
CREATE TABLE _study_steps (step VARCHAR NOT NULL, digest VARCHAR NOT NULL, run_id BIGINT);
