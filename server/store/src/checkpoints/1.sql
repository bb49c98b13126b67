CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    -- Milliseconds since 1970.
    at INTEGER NOT NULL,
    -- The content that lists the project's files, or else why there is none.
    manifest BLOB,
    missing TEXT,
    -- Set while a command runs, so still set if Purlin was killed before it could see what that changed.
    is_in_command INTEGER NOT NULL DEFAULT 0,
    -- Counts up with each undo, and is NULL for a task that stands.
    undone INTEGER
);

CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    checkpoint INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE,
    path TEXT NOT NULL,
    -- NULL where there is no file.
    before BLOB, before_mode INTEGER,
    after BLOB, after_mode INTEGER,
    new_folders INTEGER NOT NULL,
    -- Why no copy was kept.
    uncopied TEXT,
    is_undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX changes_by_checkpoint ON changes (checkpoint);

-- `checkpoint` is the latest to add it. `bytes` is NULL when they are in a file named by the id.
CREATE TABLE contents (id BLOB NOT NULL UNIQUE, checkpoint INTEGER NOT NULL, size INTEGER NOT NULL, bytes BLOB);
CREATE INDEX contents_by_age ON contents (checkpoint, size);
