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

-- How a card's last pass saw its pull request, for polls to compare with.
ALTER TABLE cards ADD COLUMN seen TEXT NOT NULL DEFAULT '{}';
ALTER TABLE cards ADD COLUMN ignores_base BOOLEAN NOT NULL DEFAULT FALSE;

-- Runners that suit the same jobs have the same profile. One from before gets its own.
ALTER TABLE runners ADD COLUMN profile TEXT NOT NULL DEFAULT '';
UPDATE runners SET profile = token_hash || id;
CREATE INDEX runners_by_profile ON runners (profile, id);

-- The fingerprint of the files and commands on which an attempt's gate passed.
ALTER TABLE attempts ADD COLUMN passed TEXT NOT NULL DEFAULT '';
CREATE INDEX attempts_that_passed ON attempts (repo_id, claimed_at, passed) WHERE passed <> '';

-- The pull requests that stand in line for each base, and the last that was merged from it. Each is a copy of its card's car.
CREATE TABLE cars (
    repo_id BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    base    TEXT NOT NULL,
    ticket  BIGINT NOT NULL,
    merged  BOOLEAN NOT NULL,
    doc     TEXT NOT NULL,
    PRIMARY KEY (repo_id, number),
    FOREIGN KEY (repo_id, number) REFERENCES cards (repo_id, number)
);
CREATE UNIQUE INDEX cars_in_order ON cars (repo_id, base, ticket);

-- Lines replace the merge slot. A card that held it joins its line at its next pass.
DROP INDEX cards_one_per_slot;
ALTER TABLE cards DROP COLUMN slot;

-- What a claimed job means to change, so that admitting another reads no running job's order.
ALTER TABLE jobs ADD COLUMN footprint TEXT NOT NULL DEFAULT '{}';

-- The other repositories that an attempt was given to read.
ALTER TABLE attempts ADD COLUMN siblings TEXT NOT NULL DEFAULT '{}';
