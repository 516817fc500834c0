-- Signed-in browsers, and the operator's one-time links.
CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL,
    doc        TEXT NOT NULL
);

ALTER TABLE summaries ADD COLUMN opened_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE summaries ADD COLUMN coder TEXT NOT NULL DEFAULT '';
ALTER TABLE summaries ADD COLUMN checks TEXT NOT NULL DEFAULT '';
