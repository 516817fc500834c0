-- Forms that the console has taken, so that one which is sent again only gets its answer again.
CREATE TABLE submissions (
    hash        TEXT PRIMARY KEY,
    lease_until BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL,
    answer      TEXT NOT NULL DEFAULT '' -- sealed with a key that only the browser can give
);
CREATE INDEX submissions_by_expiry ON submissions (expires_at);

-- Titles are folded further than to lower case, as query.Fold does.
UPDATE summaries SET folded_title = replace(replace(replace(folded_title, 'ß', 'ss'), 'ς', 'σ'), 'ı', 'i');
UPDATE summaries SET folded_title = replace(replace(replace(replace(replace(folded_title, '`', ''), '‘', ''''), '’', ''''), '“', '"'), '”', '"');

-- Whether lessons can be drafted from an attempt, so that a study decodes no other.
ALTER TABLE attempts ADD COLUMN has_evidence BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE attempts SET has_evidence = TRUE WHERE cause IN ('changes-requested', 'red-checks') OR outcome IN ('red-gate', 'unsolved');

-- Where the services that started last take requests.
CREATE TABLE addresses (
    listen_url TEXT PRIMARY KEY,
    public_url TEXT NOT NULL,
    started_at BIGINT NOT NULL
);

-- The latest preflight of each repository, whatever its verdict.
CREATE TABLE base_trials (
    repo_id  BIGINT PRIMARY KEY REFERENCES repos (id),
    tried_at BIGINT NOT NULL,
    doc      TEXT NOT NULL
);

-- Who has paused.
ALTER TABLE pauses ADD COLUMN actor TEXT NOT NULL DEFAULT '';

-- The card on which a person is to act for this one, or 0.
ALTER TABLE summaries ADD COLUMN act_on BIGINT NOT NULL DEFAULT 0;

-- The accounts that are served, and those that wait for the operator. It has one row.
CREATE TABLE roster (
    id  INTEGER PRIMARY KEY,
    doc TEXT NOT NULL
);
INSERT INTO roster (id, doc) VALUES (1, '{}');
