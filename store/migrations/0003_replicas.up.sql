CREATE TABLE rate_limits (
    installation_id BIGINT PRIMARY KEY, -- 0 for the App itself
    doc             TEXT NOT NULL
);

-- The time for which a service that is not resident has ordered a wake-up.
INSERT INTO counters (name, value) VALUES ('alarm', 0);
