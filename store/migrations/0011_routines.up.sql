-- Forms that the console has taken, so that one which is sent again only gets its answer again.
CREATE TABLE submissions (
    hash        TEXT PRIMARY KEY,
    lease_until BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL,
    answer      TEXT NOT NULL DEFAULT '' -- sealed with a key that only the browser can give
);
CREATE INDEX submissions_by_expiry ON submissions (expires_at);
