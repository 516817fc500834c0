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
