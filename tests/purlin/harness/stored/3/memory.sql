PRAGMA foreign_keys = OFF;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE earlier (note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE, text TEXT NOT NULL, saved INTEGER NOT NULL);
INSERT INTO "earlier" VALUES(1,'Use tabs.',1798605167203);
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
INSERT INTO "notes" VALUES(1,'indent','Indent','Use spaces.','{}',0,1798605167270,0);
CREATE INDEX earlier_by_note ON earlier (note);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('notes',1);
COMMIT;
