PRAGMA foreign_keys = OFF;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "changes" VALUES(1,1,'a',X'3367AFDBBF91E638EFE983616377C60477CC6612',33188,X'3E757656CF36ECA53338E520D134963A44F793F8',33188,0,NULL,0);
INSERT INTO "changes" VALUES(2,1,'made',NULL,NULL,X'8E27BE7D6154A1F68EA9160EF0E18691D20560DC',33188,0,NULL,0);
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
INSERT INTO "checkpoints" VALUES(1,'change @a and check with `true`',1798315218922,X'10F7EF8B4BBA8445B3F67FBB510E8C9200000000',NULL,0,NULL);
CREATE TABLE contents (id BLOB NOT NULL UNIQUE, checkpoint INTEGER NOT NULL, size INTEGER NOT NULL, bytes BLOB);
INSERT INTO "contents" VALUES(X'3367AFDBBF91E638EFE983616377C60477CC6612',1,4,X'6F6C640A');
INSERT INTO "contents" VALUES(X'10F7EF8B4BBA8445B3F67FBB510E8C9200000000',1,38,X'010161A7C0B8C1DFEFE5CC9701013367AFDBBF91E638EFE983616377C60477CC6612A4830201');
INSERT INTO "contents" VALUES(X'3E757656CF36ECA53338E520D134963A44F793F8',1,4,X'6E65770A');
INSERT INTO "contents" VALUES(X'8E27BE7D6154A1F68EA9160EF0E18691D20560DC',1,5,X'746578740A');
CREATE INDEX changes_by_checkpoint ON changes (checkpoint);
CREATE INDEX contents_by_age ON contents (checkpoint, size);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('checkpoints',1);
COMMIT;
