PRAGMA foreign_keys = OFF;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    conversation TEXT,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL
);
INSERT INTO "audit" VALUES(1,1798287696359,'6d5d0a44ce37e8fe','read_file','a','done');
INSERT INTO "audit" VALUES(2,1798287696367,'6d5d0a44ce37e8fe','update_steps','','done');
INSERT INTO "audit" VALUES(3,1798287696383,'6d5d0a44ce37e8fe','edit_file','Edit a','allowed in advance');
INSERT INTO "audit" VALUES(4,1798287696407,'6d5d0a44ce37e8fe','edit_file','a','done');
INSERT INTO "audit" VALUES(5,1798287696422,'6d5d0a44ce37e8fe','write_file','Create made','allowed in advance');
INSERT INTO "audit" VALUES(6,1798287696429,'6d5d0a44ce37e8fe','write_file','made','done');
INSERT INTO "audit" VALUES(7,1798287696441,'6d5d0a44ce37e8fe','bash','Run `true`','allowed in advance');
INSERT INTO "audit" VALUES(8,1798287696468,'6d5d0a44ce37e8fe','bash','true','exit code 0');
CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    name TEXT UNIQUE,
    updated INTEGER NOT NULL,
    -- What the model has seen of each file.
    reads TEXT NOT NULL DEFAULT '{}'
);
INSERT INTO "conversations" VALUES('6d5d0a44ce37e8fe','change @a','kept',1798287696504,'{"a":["07baf267a0c0ef53ec95a82711cc4758",false],"made":["3d49be965a66a800caa39970fcda23d3",false]}');
CREATE TABLE events (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, body TEXT, artifact TEXT);
INSERT INTO "events" VALUES(1,1,'{"kind":"started","model":"ollama:m"}',NULL);
INSERT INTO "events" VALUES(2,1,'{"callId":"attachment-0","kind":"toolStarted","subject":"a","tool":"read_file"}',NULL);
INSERT INTO "events" VALUES(3,1,'{"callId":"attachment-0","error":null,"kind":"toolFinished","tool":"read_file"}',NULL);
INSERT INTO "events" VALUES(4,1,'{"callId":"call_2_0","kind":"toolStarted","subject":"","tool":"update_steps"}',NULL);
INSERT INTO "events" VALUES(5,1,'{"kind":"steps","steps":[{"status":"done","title":"Edit"}]}',NULL);
INSERT INTO "events" VALUES(6,1,'{"callId":"call_2_0","error":null,"kind":"toolFinished","tool":"update_steps"}',NULL);
INSERT INTO "events" VALUES(7,1,'{"callId":"call_4_0","kind":"toolStarted","subject":"a","tool":"edit_file"}',NULL);
INSERT INTO "events" VALUES(8,1,'{"kind":"filesChanged","paths":["a"]}',NULL);
INSERT INTO "events" VALUES(9,1,'{"allowedBy":"yes","callId":"call_4_0","error":null,"kind":"toolFinished","tool":"edit_file"}',NULL);
INSERT INTO "events" VALUES(10,1,'{"callId":"call_6_0","kind":"toolStarted","subject":"made","tool":"write_file"}',NULL);
INSERT INTO "events" VALUES(11,1,'{"kind":"filesChanged","paths":["made"]}',NULL);
INSERT INTO "events" VALUES(12,1,'{"allowedBy":"yes","callId":"call_6_0","error":null,"kind":"toolFinished","tool":"write_file"}',NULL);
INSERT INTO "events" VALUES(13,1,'{"callId":"call_8_0","kind":"toolStarted","subject":"true","tool":"bash"}',NULL);
INSERT INTO "events" VALUES(14,1,'{"command":"true","exitCode":0,"kind":"commandFinished","output":""}',NULL);
INSERT INTO "events" VALUES(15,1,'{"allowedBy":"yes","callId":"call_8_0","error":null,"kind":"toolFinished","tool":"bash"}',NULL);
CREATE TABLE lists (name TEXT NOT NULL, item TEXT NOT NULL, UNIQUE (name, item));
INSERT INTO "lists" VALUES('typed','change @a');
INSERT INTO "lists" VALUES('typed','/resume name kept');
INSERT INTO "lists" VALUES('typed','/compact');
CREATE TABLE messages (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, body TEXT, artifact TEXT);
INSERT INTO "messages" VALUES(1,1,'{"kind":"task","text":"change @a"}',NULL);
INSERT INTO "messages" VALUES(2,1,'{"kind":"attachment","path":"a","text":"1\told\n","isWhole":true}',NULL);
INSERT INTO "messages" VALUES(3,1,'{"kind":"assistant","text":"","calls":[{"id":"call_2_0","tool":"update_steps","arguments":{"steps":[{"status":"done","title":"Edit"}]}}]}',NULL);
INSERT INTO "messages" VALUES(4,1,'{"kind":"result","callId":"call_2_0","tool":"update_steps","subject":"","text":"1 of 1 done.","ending":null,"wholeRead":null}',NULL);
INSERT INTO "messages" VALUES(5,1,'{"kind":"assistant","text":"","calls":[{"id":"call_4_0","tool":"edit_file","arguments":{"new_text":"new","old_text":"old","path":"a"}}]}',NULL);
INSERT INTO "messages" VALUES(6,1,'{"kind":"result","callId":"call_4_0","tool":"edit_file","subject":"a","text":"Edited a at line 1.","ending":null,"wholeRead":null}',NULL);
INSERT INTO "messages" VALUES(7,1,'{"kind":"assistant","text":"","calls":[{"id":"call_6_0","tool":"write_file","arguments":{"content":"text\n","path":"made"}}]}',NULL);
INSERT INTO "messages" VALUES(8,1,'{"kind":"result","callId":"call_6_0","tool":"write_file","subject":"made","text":"Created made.","ending":null,"wholeRead":null}',NULL);
INSERT INTO "messages" VALUES(9,1,'{"kind":"assistant","text":"","calls":[{"id":"call_8_0","tool":"bash","arguments":{"command":"true"}}]}',NULL);
INSERT INTO "messages" VALUES(10,1,'{"kind":"result","callId":"call_8_0","tool":"bash","subject":"true","text":"[exit code 0]","ending":"exit code 0","wholeRead":null}',NULL);
INSERT INTO "messages" VALUES(11,1,'{"kind":"assistant","text":"Done.","calls":[]}',NULL);
INSERT INTO "messages" VALUES(12,1,'{"kind":"ended","outcome":"done","changedFiles":["a","made"]}',NULL);
INSERT INTO "messages" VALUES(13,2,'{"kind":"compacted","ledger":"[Purlin''s record of the earlier tasks. Their files and outputs are no longer here: read again what you need.]\nThe user said: change @a\n- The reply, unchecked: Done.\n- Read: a\n- Commands and failures: bash `true` (exit code 0)\n- Changed: a; made\n- Ended: done\nSteps: [x] Edit\n[End of the record.]","keptFrom":12}',NULL);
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
INSERT INTO "runs" VALUES(1,'6d5d0a44ce37e8fe',1798287696346,'ollama:m','[{"status":"done","title":"Edit"}]','done',5,500,50,0.0,0,0);
INSERT INTO "runs" VALUES(2,'6d5d0a44ce37e8fe',1798287696504,NULL,NULL,'done',0,0,0,0.0,0,52);
CREATE INDEX runs_by_conversation ON runs (conversation);
CREATE INDEX messages_by_run ON messages (run);
CREATE INDEX events_by_run ON events (run);
CREATE TRIGGER audit_keeps_its_rows BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_keeps_its_words BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
COMMIT;
