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

-- Dispatches and commands for remotes. In edges, a dispatch that has no issue yet
-- is the repository 0 and its negative id.
CREATE TABLE outbox (
    id      BIGINT PRIMARY KEY, -- from the counter of filings
    remote  TEXT NOT NULL,
    repo    TEXT NOT NULL,      -- with the remote's name in front
    key     TEXT NOT NULL,
    number  BIGINT NOT NULL,
    state   TEXT NOT NULL,
    made_at BIGINT NOT NULL,
    sent_at BIGINT NOT NULL DEFAULT 0,
    checked BOOLEAN NOT NULL DEFAULT FALSE, -- a planned one has passed the remote's dry run
    held    BOOLEAN NOT NULL DEFAULT FALSE, -- an event has said that it waits for the remote
    title   TEXT NOT NULL DEFAULT '',
    doc     TEXT NOT NULL,
    outcome TEXT NOT NULL DEFAULT '{}'
);
CREATE UNIQUE INDEX outbox_by_key ON outbox (lower(repo), key);
CREATE INDEX outbox_by_state ON outbox (remote, state);
CREATE INDEX outbox_unfiled ON outbox (id) WHERE number = 0;

-- Remotes' cards as they were last read, to show during an outage.
CREATE TABLE remote_cards (
    card    TEXT PRIMARY KEY, -- its name here, in lower case
    remote  TEXT NOT NULL,
    read_at BIGINT NOT NULL,
    doc     TEXT NOT NULL
);
CREATE INDEX remote_cards_by_age ON remote_cards (remote, read_at);

ALTER TABLE remotes ADD COLUMN event_position TEXT NOT NULL DEFAULT '{}';

-- For an event on a remote's board, whose repo_id is -2.
ALTER TABLE events ADD COLUMN remote_repo TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN remote_title TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN remote_kind TEXT NOT NULL DEFAULT '';

-- Each routine's timer. Its runs are filings, whose chore is 'routine:' and its id.
CREATE TABLE routines (
    repo_id BIGINT NOT NULL REFERENCES repos (id),
    id      TEXT NOT NULL,
    next_at BIGINT NOT NULL,
    doc     TEXT NOT NULL,
    PRIMARY KEY (repo_id, id)
);
CREATE INDEX filings_by_chore ON filings (repo_id, chore, id);

-- The branches whose checks are watched.
CREATE TABLE bases (
    repo_id BIGINT NOT NULL REFERENCES repos (id),
    branch  TEXT NOT NULL,
    head    TEXT NOT NULL,
    doc     TEXT NOT NULL,
    PRIMARY KEY (repo_id, branch)
);

-- A policy that got these keys before the upgrade was invalid when it was read.
UPDATE repos SET policy_read = FALSE WHERE policy_own || policy_defaults LIKE '%routines%' OR policy_own || policy_defaults LIKE '%red_base%';

-- Where notifications go. A row holds the one message that is being tried.
CREATE TABLE destinations (
    id       BIGINT PRIMARY KEY,
    revision BIGINT NOT NULL DEFAULT 0,
    name     TEXT NOT NULL UNIQUE,
    url      TEXT NOT NULL,
    secret   TEXT NOT NULL,
    settings TEXT NOT NULL,
    progress TEXT NOT NULL,
    state    TEXT NOT NULL
);
