-- What a retro reads of a reported attempt, so that it decodes no result.
ALTER TABLE attempts ADD COLUMN coder TEXT NOT NULL DEFAULT '';
ALTER TABLE attempts ADD COLUMN tier BIGINT NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN cause TEXT NOT NULL DEFAULT '';
ALTER TABLE attempts ADD COLUMN outcome TEXT NOT NULL DEFAULT '';
CREATE INDEX attempts_set_back ON attempts (repo_id, claimed_at) WHERE (cause <> '' OR outcome <> '');
CREATE INDEX events_blocked ON events (repo_id, at) WHERE type = 'blocked';

-- The kind of a chore's job, or empty for other work.
ALTER TABLE filings ADD COLUMN chore TEXT NOT NULL DEFAULT '';
