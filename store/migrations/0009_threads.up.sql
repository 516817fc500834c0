-- The one-off jobs that people have asked for on an issue or a pull request, which need not be a card.
CREATE TABLE threads (
    repo_id BIGINT NOT NULL REFERENCES repos (id),
    number  BIGINT NOT NULL,
    is_open BOOLEAN NOT NULL, -- while someone is owed a reply
    doc     TEXT NOT NULL,
    PRIMARY KEY (repo_id, number)
);
