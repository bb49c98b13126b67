-- Times are milliseconds since 1970. Ids are never used again, since people and models quote them.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The title in the form in which titles are compared.
    key TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    -- A JSON object: each cited path, with the hash that its content had.
    sources TEXT NOT NULL,
    by_model INTEGER NOT NULL,
    saved INTEGER NOT NULL,
    deleted INTEGER NOT NULL DEFAULT 0
);

-- The texts that have been replaced.
CREATE TABLE earlier (note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE, text TEXT NOT NULL, saved INTEGER NOT NULL);
CREATE INDEX earlier_by_note ON earlier (note);
