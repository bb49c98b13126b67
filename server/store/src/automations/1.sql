-- Times are milliseconds since 1970.

CREATE TABLE automations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The project's root.
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    -- JSON: its schedule, its job and its grant.
    definition TEXT NOT NULL,
    paused INTEGER NOT NULL DEFAULT 0,
    -- NULL if it is never due again.
    due INTEGER,
    UNIQUE (project, name)
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    automation INTEGER NOT NULL REFERENCES automations ON DELETE CASCADE,
    started INTEGER NOT NULL,
    -- NULL until it ends, and for ever if it was killed.
    outcome TEXT,
    detail TEXT NOT NULL DEFAULT '',
    conversation TEXT
);
CREATE INDEX runs_by_automation ON runs (automation);
