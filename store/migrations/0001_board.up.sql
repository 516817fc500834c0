-- One dialect serves SQLite and PostgreSQL. Times are Unix milliseconds, and 0
-- is "never". A column named doc is JSON; the columns beside it exist for queries.

CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);
INSERT INTO counters (name, value) VALUES ('events', 0), ('jobs', 0);

CREATE TABLE installations (
    id       BIGINT PRIMARY KEY,
    standing TEXT NOT NULL,
    doc      TEXT NOT NULL
);

CREATE TABLE repos (
    id              BIGINT PRIMARY KEY,
    installation_id BIGINT NOT NULL REFERENCES installations (id),
    name            TEXT NOT NULL,
    clone_url       TEXT NOT NULL,
    standing        TEXT NOT NULL,
    since           BIGINT NOT NULL,
    policy_defaults TEXT NOT NULL,
    policy_own      TEXT NOT NULL DEFAULT '',
    policy_read     BOOLEAN NOT NULL DEFAULT FALSE,
    valid_policy    TEXT NOT NULL DEFAULT '{}',
    watch           TEXT NOT NULL DEFAULT '{}',
    changes_cursor  TEXT NOT NULL DEFAULT '{}',
    served_at       BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX repos_by_name ON repos (lower(name));
CREATE INDEX repos_by_installation ON repos (installation_id);

CREATE TABLE cards (
    repo_id    BIGINT NOT NULL REFERENCES repos (id),
    number     BIGINT NOT NULL,
    kind       TEXT NOT NULL DEFAULT 'feature',
    lane       TEXT NOT NULL,
    blocked    TEXT NOT NULL, -- the block's class, or empty
    pull       BIGINT NOT NULL,
    head       TEXT NOT NULL,
    slot       TEXT NOT NULL, -- the base whose merge slot it holds, or empty
    updated_at BIGINT NOT NULL,
    doc        TEXT NOT NULL,
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX cards_by_lane ON cards (repo_id, lane);
CREATE INDEX cards_by_pull ON cards (repo_id, pull);
CREATE INDEX cards_by_head ON cards (repo_id, head);
CREATE UNIQUE INDEX cards_one_per_slot ON cards (repo_id, slot) WHERE slot <> '';

CREATE TABLE waits (
    repo_id    BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    on_repo_id BIGINT NOT NULL,
    on_number  BIGINT NOT NULL,
    PRIMARY KEY (repo_id, number, on_repo_id, on_number)
);
CREATE INDEX waits_by_blocker ON waits (on_repo_id, on_number);

CREATE TABLE requests (
    repo_id    BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    key        TEXT NOT NULL,
    made_at    BIGINT NOT NULL,
    handled_at BIGINT NOT NULL DEFAULT 0,
    doc        TEXT NOT NULL,
    PRIMARY KEY (repo_id, number, key)
);

CREATE TABLE pauses (
    repo_id BIGINT PRIMARY KEY -- 0 for every repository
);

CREATE TABLE events (
    seq     BIGINT PRIMARY KEY, -- in commit order, without gaps
    repo_id BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    type    TEXT NOT NULL,
    actor   TEXT NOT NULL,
    detail  TEXT NOT NULL
);
CREATE INDEX events_by_card ON events (repo_id, number, seq);

CREATE TABLE due (
    kind            TEXT NOT NULL,
    id              BIGINT NOT NULL,
    number          BIGINT NOT NULL,
    installation_id BIGINT NOT NULL,
    priority        INTEGER NOT NULL,
    due_at          BIGINT NOT NULL,
    generation      BIGINT NOT NULL DEFAULT 1, -- counts the marks
    read_generation BIGINT NOT NULL DEFAULT 0, -- the one that the running pass took
    lease_token     TEXT NOT NULL DEFAULT '',
    lease_until     BIGINT NOT NULL DEFAULT 0,
    failures        INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, id, number)
);
CREATE INDEX due_by_urgency ON due (installation_id, priority, due_at, number);
CREATE INDEX due_by_time ON due (due_at);
CREATE INDEX due_by_lease ON due (lease_until);

CREATE TABLE jobs (
    id          BIGINT PRIMARY KEY,
    repo_id     BIGINT NOT NULL REFERENCES repos (id),
    number      BIGINT NOT NULL, -- the card's, or 0 for a job of the repository itself
    kind        TEXT NOT NULL,
    state       TEXT NOT NULL,
    priority    INTEGER NOT NULL,
    opened_at   BIGINT NOT NULL, -- the issue's, for "oldest first"
    queued_at   BIGINT NOT NULL,
    refusal     TEXT NOT NULL DEFAULT '{}',
    attempts    INTEGER NOT NULL DEFAULT 0,
    runner_id   TEXT NOT NULL DEFAULT '',
    lease_until BIGINT NOT NULL DEFAULT 0,
    heads       TEXT NOT NULL,
    checkpoints TEXT NOT NULL,
    base_head   TEXT NOT NULL,
    doc         TEXT NOT NULL
);
CREATE UNIQUE INDEX jobs_one_open_per_card ON jobs (repo_id, number)
    WHERE number > 0 AND state IN ('queued', 'running', 'lapsed', 'reported');
CREATE INDEX jobs_by_card ON jobs (repo_id, number, id);
CREATE INDEX jobs_by_state ON jobs (state, repo_id);

CREATE TABLE attempts (
    job_id      BIGINT NOT NULL REFERENCES jobs (id),
    number      INTEGER NOT NULL,
    repo_id     BIGINT NOT NULL,
    token_hash  TEXT NOT NULL,
    runner_name TEXT NOT NULL,
    claimed_at  BIGINT NOT NULL,
    reported_at BIGINT NOT NULL DEFAULT 0,
    runs        INTEGER NOT NULL, -- 1 if it counts against the daily cap
    cost_usd    DOUBLE PRECISION NOT NULL DEFAULT 0,
    result      TEXT NOT NULL DEFAULT 'null',
    PRIMARY KEY (job_id, number)
);
CREATE INDEX attempts_by_day ON attempts (repo_id, claimed_at);

CREATE TABLE transcripts (
    job_id  BIGINT NOT NULL,
    attempt INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    size    INTEGER NOT NULL, -- of the entry's text, in bytes
    doc     TEXT NOT NULL,
    PRIMARY KEY (job_id, attempt, number),
    FOREIGN KEY (job_id, attempt) REFERENCES attempts (job_id, number)
);

-- Only those that fail.
CREATE TABLE preflights (
    runner_id TEXT NOT NULL,
    repo_id   BIGINT NOT NULL REFERENCES repos (id),
    again_at  BIGINT NOT NULL,
    doc       TEXT NOT NULL,
    PRIMARY KEY (runner_id, repo_id)
);

CREATE TABLE tokens (
    hash       TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    scope      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX tokens_one_live_per_name ON tokens (name) WHERE revoked_at = 0;

CREATE TABLE runners (
    token_hash   TEXT NOT NULL REFERENCES tokens (hash),
    id           TEXT NOT NULL,
    online_until BIGINT NOT NULL,
    doc          TEXT NOT NULL,
    PRIMARY KEY (token_hash, id)
);
