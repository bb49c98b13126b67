-- Times are milliseconds since 1970. A row with an `artifact` has its body in the file of that name.

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    name TEXT UNIQUE,
    updated INTEGER NOT NULL,
    -- What the model has seen of each file.
    reads TEXT NOT NULL DEFAULT '{}'
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations,
    started INTEGER NOT NULL,
    model TEXT,
    steps TEXT,
    -- NULL until the run ends, and for ever if it was killed.
    outcome TEXT,
    model_calls INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    -- NULL when a price is unknown.
    cost_usd REAL DEFAULT 0,
    pointer_tokens INTEGER NOT NULL DEFAULT 0,
    compacted_tokens INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_conversation ON runs (conversation);

CREATE TABLE messages (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, body TEXT, artifact TEXT);
CREATE INDEX messages_by_run ON messages (run);

CREATE TABLE events (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, body TEXT, artifact TEXT);
CREATE INDEX events_by_run ON events (run);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    conversation TEXT,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL
);
CREATE TRIGGER audit_keeps_its_rows BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_keeps_its_words BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;

-- What the user has agreed to in this project, and the lines typed at its prompt.
CREATE TABLE lists (name TEXT NOT NULL, item TEXT NOT NULL, UNIQUE (name, item));
