-- The Project that each repository's policy chooses: its number, or 0 for
-- Drover's own. A repository that wants none has no row.
CREATE TABLE project_repos (
    repo_id         BIGINT PRIMARY KEY REFERENCES repos (id),
    installation_id BIGINT NOT NULL,
    choice          BIGINT NOT NULL
);
CREATE INDEX project_repos_by_choice ON project_repos (installation_id, choice);

CREATE TABLE projects (
    installation_id BIGINT NOT NULL REFERENCES installations (id),
    choice          BIGINT NOT NULL,
    doc             TEXT NOT NULL,
    PRIMARY KEY (installation_id, choice)
);

-- One for each card, whether or not a Project shows it.
CREATE TABLE project_items (
    repo_id     BIGINT NOT NULL,
    number      BIGINT NOT NULL,
    due_at      BIGINT NOT NULL,
    generation  BIGINT NOT NULL DEFAULT 1, -- counts the marks
    finished_at BIGINT NOT NULL,
    node_id     TEXT NOT NULL DEFAULT '',
    retired     BOOLEAN NOT NULL DEFAULT FALSE,
    watched     BOOLEAN NOT NULL DEFAULT TRUE,
    seen_at     BIGINT NOT NULL DEFAULT 0,
    dragged_at  BIGINT NOT NULL DEFAULT 0, -- by GitHub's clock
    trouble     TEXT NOT NULL DEFAULT '',
    refusals    INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX project_items_by_time ON project_items (repo_id, due_at);
CREATE INDEX project_items_by_node ON project_items (node_id);

-- One for each open pull request that has been heard of.
CREATE TABLE policy_checks (
    repo_id BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    head    TEXT NOT NULL, -- the last that was heard of, or empty
    doc     TEXT NOT NULL DEFAULT '{}',
    PRIMARY KEY (repo_id, number)
);
