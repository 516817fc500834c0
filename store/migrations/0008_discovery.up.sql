-- A failed preflight holds only builds with the same base and commands.
ALTER TABLE preflights ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';

-- What has come of working out setup and the gate, for each base branch.
CREATE TABLE discoveries (
    repo_id      BIGINT NOT NULL REFERENCES repos (id),
    base         TEXT NOT NULL,
    doc          TEXT NOT NULL,
    retried      BOOLEAN NOT NULL DEFAULT FALSE,
    -- The attempt that has the turn to make the next one, for as long as it runs.
    turn_job     BIGINT NOT NULL DEFAULT 0,
    turn_attempt BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (repo_id, base)
);
