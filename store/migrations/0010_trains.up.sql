-- The screenshots and logs that a coder has left for reviewers. They are kept as long as transcripts.
CREATE TABLE exhibits (
    job_id  BIGINT NOT NULL,
    attempt INTEGER NOT NULL,
    digest  TEXT NOT NULL,
    type    TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (job_id, attempt, digest),
    FOREIGN KEY (job_id, attempt) REFERENCES attempts (job_id, number)
);
