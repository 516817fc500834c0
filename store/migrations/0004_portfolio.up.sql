-- What lists show of a card, so that they decode no card.
CREATE TABLE summaries (
    repo_id      BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    lane         TEXT NOT NULL,
    kind         TEXT NOT NULL,
    priority     INTEGER NOT NULL,
    blocked      TEXT NOT NULL, -- the block's class, or empty
    needs_person BOOLEAN NOT NULL,
    waiting      BOOLEAN NOT NULL,
    pull         BIGINT NOT NULL,
    started_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    title        TEXT NOT NULL,
    folded_title TEXT NOT NULL, -- in lower case; SQLite's lower() knows only ASCII
    reason       TEXT NOT NULL,
    next_action  TEXT NOT NULL,
    preview      TEXT NOT NULL DEFAULT '',
    parts_done   BIGINT NOT NULL DEFAULT 0,
    parts        BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX summaries_by_lane ON summaries (repo_id, lane, number);
CREATE INDEX summaries_by_time ON summaries (updated_at, repo_id, number);
-- With all the columns that a rollup ranks cards by.
CREATE INDEX summaries_held_up ON summaries (repo_id, number, priority, blocked, needs_person, waiting) WHERE (blocked <> '' OR needs_person OR waiting);

-- How many of a repository's cards are in each lane, and have each flag.
CREATE TABLE tallies (
    repo_id      BIGINT PRIMARY KEY,
    backlog      INTEGER NOT NULL,
    ready        INTEGER NOT NULL,
    in_progress  INTEGER NOT NULL,
    in_review    INTEGER NOT NULL,
    done         INTEGER NOT NULL,
    cancelled    INTEGER NOT NULL,
    blocked      INTEGER NOT NULL,
    needs_person INTEGER NOT NULL,
    waiting      INTEGER NOT NULL
);

CREATE TABLE days (
    day      BIGINT NOT NULL, -- its first millisecond in UTC
    repo_id  BIGINT NOT NULL,
    done     INTEGER NOT NULL,
    cycle_ms BIGINT NOT NULL, -- summed over the cards that were done
    cost_usd DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (day, repo_id)
);

-- Who waits for whom. A negative number is that of a filing, whose issue does
-- not exist yet.
CREATE TABLE edges (
    repo_id    BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    origin     TEXT NOT NULL,
    on_repo_id BIGINT NOT NULL, -- 0 for a remote's, and for one that cannot be read
    on_number  BIGINT NOT NULL,
    on_name    TEXT NOT NULL,   -- for a repository that may not be in repos
    seen       TEXT NOT NULL,   -- the blocker's state at the last look, or empty
    on_lane    TEXT NOT NULL DEFAULT '', -- a copy of the blocker's, which spares a rollup a join
    ended_at   BIGINT NOT NULL DEFAULT 0, -- when the dependent was done or cancelled
    -- For links alone.
    public     BOOLEAN NOT NULL DEFAULT FALSE, -- the blocker's repository is
    native     BOOLEAN NOT NULL DEFAULT FALSE, -- GitHub has it too
    removed    BOOLEAN NOT NULL DEFAULT FALSE, -- GitHub has yet to be told
    PRIMARY KEY (repo_id, number, origin, on_repo_id, on_number, on_name)
);
CREATE INDEX edges_by_blocker ON edges (on_repo_id, on_number);
CREATE INDEX edges_by_end ON edges (ended_at, repo_id, number, origin, on_repo_id, on_number, on_name, seen, on_lane, removed);

-- Issues that Drover is to create.
CREATE TABLE filings (
    id      BIGINT PRIMARY KEY,
    repo_id BIGINT NOT NULL REFERENCES repos (id),
    key     TEXT NOT NULL,
    state   TEXT NOT NULL,
    number  BIGINT NOT NULL DEFAULT 0,
    sent_at BIGINT NOT NULL DEFAULT 0,
    problem TEXT NOT NULL DEFAULT '',
    nonce   TEXT NOT NULL,
    title   TEXT NOT NULL,
    doc     TEXT NOT NULL,
    UNIQUE (repo_id, key)
);
CREATE INDEX filings_unfiled ON filings (repo_id) WHERE number = 0;

CREATE TABLE cursors (
    owner    TEXT NOT NULL,
    consumer TEXT NOT NULL,
    seq      BIGINT NOT NULL,
    PRIMARY KEY (owner, consumer)
);

CREATE TABLE remotes (
    id       BIGINT PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,
    url      TEXT NOT NULL,
    token    TEXT NOT NULL,
    seen_at  BIGINT NOT NULL DEFAULT 0,
    problem  TEXT NOT NULL DEFAULT '',
    snapshot TEXT NOT NULL DEFAULT '{}'
);

ALTER TABLE requests ADD COLUMN answer TEXT NOT NULL DEFAULT '';

INSERT INTO counters (name, value) VALUES ('filings', 0), ('remotes', 0);
