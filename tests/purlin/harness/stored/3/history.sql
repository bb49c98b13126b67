PRAGMA foreign_keys = OFF;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    conversation TEXT,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL
);
INSERT INTO "audit" VALUES(1,1798315218903,'780eb6b76ad0441f','read_file','a','done');
INSERT INTO "audit" VALUES(2,1798315218916,'780eb6b76ad0441f','update_steps','','done');
INSERT INTO "audit" VALUES(3,1798315218918,'780eb6b76ad0441f','edit_file','Edit a','allowed in advance');
INSERT INTO "audit" VALUES(4,1798315218936,'780eb6b76ad0441f','edit_file','a','done');
INSERT INTO "audit" VALUES(5,1798315218944,'780eb6b76ad0441f','write_file','Create made','allowed in advance');
INSERT INTO "audit" VALUES(6,1798315218947,'780eb6b76ad0441f','write_file','made','done');
INSERT INTO "audit" VALUES(7,1798315218955,'780eb6b76ad0441f','bash','Run `true`','allowed in advance');
INSERT INTO "audit" VALUES(8,1798315218961,'780eb6b76ad0441f','bash','true','exit code 0');
INSERT INTO "audit" VALUES(9,1798605166900,'','skill_evaluate','ship','done');
INSERT INTO "audit" VALUES(10,1798605167107,'780eb6b76ad0441f','capability_activate','dead_code','done');
INSERT INTO "audit" VALUES(11,1798605167216,NULL,'memory save','Indent','done');
INSERT INTO "audit" VALUES(12,1798605167292,NULL,'memory save','Indent','done');
CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    name TEXT UNIQUE,
    updated INTEGER NOT NULL,
    -- What the model has seen of each file.
    reads TEXT NOT NULL DEFAULT '{}'
);
INSERT INTO "conversations" VALUES('780eb6b76ad0441f','change @a and check with `true`','kept',1798605167019,'{"a":["07baf267a0c0ef53ec95a82711cc4758",false],"made":["3d49be965a66a800caa39970fcda23d3",false]}');
CREATE TABLE events (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, body TEXT, artifact TEXT);
INSERT INTO "events" VALUES(1,1,'{"kind":"started","model":"openai:scripted"}',NULL);
INSERT INTO "events" VALUES(2,1,'{"callId":"attachment-0","kind":"toolStarted","subject":"a","tool":"read_file"}',NULL);
INSERT INTO "events" VALUES(3,1,'{"callId":"attachment-0","error":null,"kind":"toolFinished","tool":"read_file"}',NULL);
INSERT INTO "events" VALUES(4,1,'{"callId":"id1_0","kind":"toolStarted","subject":"","tool":"update_steps"}',NULL);
INSERT INTO "events" VALUES(5,1,'{"kind":"steps","steps":[{"status":"done","title":"Edit"}]}',NULL);
INSERT INTO "events" VALUES(6,1,'{"callId":"id1_0","error":null,"kind":"toolFinished","tool":"update_steps"}',NULL);
INSERT INTO "events" VALUES(7,1,'{"callId":"id1_1","kind":"toolStarted","subject":"a","tool":"edit_file"}',NULL);
INSERT INTO "events" VALUES(8,1,'{"kind":"filesChanged","paths":["a"]}',NULL);
INSERT INTO "events" VALUES(9,1,'{"allowedBy":"yes","callId":"id1_1","error":null,"kind":"toolFinished","tool":"edit_file"}',NULL);
INSERT INTO "events" VALUES(10,1,'{"callId":"id2_0","kind":"toolStarted","subject":"made","tool":"write_file"}',NULL);
INSERT INTO "events" VALUES(11,1,'{"kind":"filesChanged","paths":["made"]}',NULL);
INSERT INTO "events" VALUES(12,1,'{"allowedBy":"yes","callId":"id2_0","error":null,"kind":"toolFinished","tool":"write_file"}',NULL);
INSERT INTO "events" VALUES(13,1,'{"callId":"id3_0","kind":"toolStarted","subject":"true","tool":"bash"}',NULL);
INSERT INTO "events" VALUES(14,1,'{"command":"true","exitCode":0,"kind":"commandFinished","output":""}',NULL);
INSERT INTO "events" VALUES(15,1,'{"allowedBy":"yes","callId":"id3_0","error":null,"kind":"toolFinished","tool":"bash"}',NULL);
INSERT INTO "events" VALUES(16,3,'{"kind":"started","model":"openai:scripted"}',NULL);
INSERT INTO "events" VALUES(17,4,'{"kind":"started","model":"ollama:scripted"}',NULL);
INSERT INTO "events" VALUES(18,4,'{"kind":"toolStarted","callId":"call_4_0","tool":"capability_activate","subject":"dead_code"}',NULL);
INSERT INTO "events" VALUES(19,4,'{"kind":"toolFinished","callId":"call_4_0","tool":"capability_activate","error":null}',NULL);
CREATE TABLE lists (name TEXT NOT NULL, item TEXT NOT NULL, UNIQUE (name, item));
INSERT INTO "lists" VALUES('typed','change @a and check with `true`');
INSERT INTO "lists" VALUES('typed','/resume name kept');
INSERT INTO "lists" VALUES('typed','/compact');
INSERT INTO "lists" VALUES('typed','what is this?');
INSERT INTO "lists" VALUES('models','openai:scripted');
INSERT INTO "lists" VALUES('typed','see the website');
INSERT INTO "lists" VALUES('models','ollama:scripted');
CREATE TABLE messages (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, body TEXT, artifact TEXT);
INSERT INTO "messages" VALUES(1,1,'{"kind":"task","text":"change @a and check with `true`"}',NULL);
INSERT INTO "messages" VALUES(2,1,'{"kind":"attachment","path":"a","text":"1\told\n","isWhole":true}',NULL);
INSERT INTO "messages" VALUES(3,1,'{"kind":"assistant","text":"Editing.","calls":[{"id":"id1_0","tool":"update_steps","arguments":{"steps":[{"status":"done","title":"Edit"}]}},{"id":"id1_1","tool":"edit_file","arguments":{"new_text":"new","old_text":"old","path":"a"}}],"native":{"model":"openai:scripted","prefix":"74f5fa7af6fa3159","parts":[{"encrypted_content":"c2ln","id":"rs","summary":[],"type":"reasoning"},{"content":[{"annotations":[],"text":"Editing.","type":"output_text"}],"id":"m","role":"assistant","status":"completed","type":"message"},{"arguments":"{\"steps\": [{\"status\": \"done\", \"title\": \"Edit\"}]}","call_id":"id1_0","name":"update_steps","type":"function_call"},{"arguments":"{\"path\": \"a\", \"old_text\": \"old\", \"new_text\": \"new\"}","call_id":"id1_1","name":"edit_file","type":"function_call"}]}}',NULL);
INSERT INTO "messages" VALUES(4,1,'{"kind":"result","callId":"id1_0","tool":"update_steps","subject":"","text":"1 of 1 done.","ending":null,"wholeRead":null}',NULL);
INSERT INTO "messages" VALUES(5,1,'{"kind":"result","callId":"id1_1","tool":"edit_file","subject":"a","text":"Edited a at line 1.","ending":null,"wholeRead":null}',NULL);
INSERT INTO "messages" VALUES(6,1,'{"kind":"assistant","text":"Writing.","calls":[{"id":"id2_0","tool":"write_file","arguments":{"content":"text\n","path":"made"}}],"native":{"model":"openai:scripted","prefix":"74f5fa7af6fa3159","parts":[{"encrypted_content":"c2ln","id":"rs","summary":[],"type":"reasoning"},{"content":[{"annotations":[],"text":"Writing.","type":"output_text"}],"id":"m","role":"assistant","status":"completed","type":"message"},{"arguments":"{\"path\": \"made\", \"content\": \"text\\n\"}","call_id":"id2_0","name":"write_file","type":"function_call"}]}}',NULL);
INSERT INTO "messages" VALUES(7,1,'{"kind":"result","callId":"id2_0","tool":"write_file","subject":"made","text":"Created made.","ending":null,"wholeRead":null}',NULL);
INSERT INTO "messages" VALUES(8,1,'{"kind":"assistant","text":"Checking.","calls":[{"id":"id3_0","tool":"bash","arguments":{"command":"true"}}],"native":{"model":"openai:scripted","prefix":"74f5fa7af6fa3159","parts":[{"encrypted_content":"c2ln","id":"rs","summary":[],"type":"reasoning"},{"content":[{"annotations":[],"text":"Checking.","type":"output_text"}],"id":"m","role":"assistant","status":"completed","type":"message"},{"arguments":"{\"command\": \"true\"}","call_id":"id3_0","name":"bash","type":"function_call"}]}}',NULL);
INSERT INTO "messages" VALUES(9,1,'{"kind":"result","callId":"id3_0","tool":"bash","subject":"true","text":"[exit code 0]","ending":"exit code 0","wholeRead":null}',NULL);
INSERT INTO "messages" VALUES(10,1,'{"kind":"assistant","text":"Done.","calls":[],"native":{"model":"openai:scripted","prefix":"74f5fa7af6fa3159","parts":[{"encrypted_content":"c2ln","id":"rs","summary":[],"type":"reasoning"},{"content":[{"annotations":[],"text":"Done.","type":"output_text"}],"id":"m","role":"assistant","status":"completed","type":"message"}]}}',NULL);
INSERT INTO "messages" VALUES(11,1,'{"kind":"ended","outcome":"done","changedFiles":["a","made"]}',NULL);
INSERT INTO "messages" VALUES(12,2,'{"kind":"compacted","ledger":"[Purlin''s record of the earlier tasks. Their files and outputs are no longer here: read again what you need.]\nThe user said: change @a and check with `true`\n- The reply, unchecked: Done.\n- Read: a\n- Commands and failures: bash `true` (exit code 0)\n- Changed: a; made\n- Ended: done\nSteps: [x] Edit\n[End of the record.]","keptFrom":11}',NULL);
INSERT INTO "messages" VALUES(13,3,'{"kind":"task","text":"what is this?"}',NULL);
INSERT INTO "messages" VALUES(14,3,'{"kind":"image","path":"dot.gif","image":{"mediaType":"image/gif","base64":"R0lGODlh"}}',NULL);
INSERT INTO "messages" VALUES(15,3,'{"kind":"assistant","text":"A dot.","calls":[],"native":{"model":"openai:scripted","prefix":"74f5fa7af6fa3159","parts":[{"encrypted_content":"c2ln","id":"rs","summary":[],"type":"reasoning"},{"content":[{"annotations":[],"text":"A dot.","type":"output_text"}],"id":"m","role":"assistant","status":"completed","type":"message"}]}}',NULL);
INSERT INTO "messages" VALUES(16,3,'{"kind":"ended","outcome":"done","changedFiles":[]}',NULL);
INSERT INTO "messages" VALUES(17,4,'{"kind":"task","text":"see the website"}',NULL);
INSERT INTO "messages" VALUES(18,4,'{"kind":"planned","pieces":[{"part":"capabilities","text":"The user asks you to follow this skill:\n<skill name=\"ship\">\nOld.\n</skill>"},{"part":"tree","text":"The files:\n./: a, made"}],"tools":["web_fetch"]}',NULL);
INSERT INTO "messages" VALUES(19,4,'{"kind":"assistant","text":"","calls":[{"id":"call_4_0","tool":"capability_activate","arguments":{"names":["dead_code"]}}]}',NULL);
INSERT INTO "messages" VALUES(20,4,'{"kind":"result","callId":"call_4_0","tool":"capability_activate","subject":"dead_code","text":"dead_code is active.","ending":null,"wholeRead":null,"activated":["dead_code"]}',NULL);
INSERT INTO "messages" VALUES(21,4,'{"kind":"assistant","text":"Done.","calls":[]}',NULL);
INSERT INTO "messages" VALUES(22,4,'{"kind":"ended","outcome":"done","changedFiles":[]}',NULL);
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
, cached_tokens INTEGER NOT NULL DEFAULT 0, domain TEXT, passed INTEGER, task TEXT, context TEXT);
INSERT INTO "runs" VALUES(1,'780eb6b76ad0441f',1798315218896,'openai:scripted','[{"status":"done","title":"Edit"}]','done',4,400,40,0.44,0,0,160,'general',1,NULL,NULL);
INSERT INTO "runs" VALUES(2,'780eb6b76ad0441f',1798315218987,NULL,NULL,'done',0,0,0,0.0,0,53,0,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(3,'780eb6b76ad0441f',1798315219063,'openai:scripted',NULL,'done',1,100,10,0.11,0,0,40,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(4,'780eb6b76ad0441f',1798605167019,'ollama:scripted',NULL,'done',2,200,20,0.0,0,0,0,NULL,NULL,'see the website','{"task":"see the website","window":32768,"shares":[{"part":"reserve","budget":4096,"used":0},{"part":"capabilities","budget":null,"used":1727},{"part":"instructions","budget":7814,"used":367},{"part":"conversation","budget":null,"used":1655},{"part":"memory","budget":654,"used":0},{"part":"snapshot","budget":327,"used":0},{"part":"tree","budget":327,"used":7},{"part":"source","budget":2175,"used":0}],"candidates":[{"part":"capabilities","name":"ship","path":null,"included":true,"tokens":23,"score":null,"reason":"you asked for it"},{"part":"capabilities","name":"web_fetch","path":null,"included":true,"tokens":101,"score":null,"reason":"the task says \"website\""},{"part":"tree","name":"the tree","path":null,"included":true,"tokens":7,"score":null,"reason":"every file''s name"},{"part":"source","name":"everything","path":null,"included":false,"tokens":0,"score":null,"reason":"no file has the task''s words"}],"text":""}');
CREATE TABLE skill_texts (
    skill TEXT NOT NULL,
    version TEXT NOT NULL,
    text TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (skill, version)
);
INSERT INTO "skill_texts" VALUES('ship','6622042d13b5','---
description: Ship
---
Old.
',1798605166899);
INSERT INTO "skill_texts" VALUES('ship','1ce49cfb4466','---
description: Ship
---

New.
',1798605166899);
CREATE TABLE skill_trials (
    id INTEGER PRIMARY KEY,
    skill TEXT NOT NULL,
    baseline TEXT NOT NULL,
    candidate TEXT NOT NULL,
    task TEXT NOT NULL,
    baseline_score REAL NOT NULL,
    candidate_score REAL NOT NULL,
    self_reported INTEGER NOT NULL,
    at INTEGER NOT NULL
);
INSERT INTO "skill_trials" VALUES(1,'ship','6622042d13b5','1ce49cfb4466','ship it',0.0,1.0,1,1798605166899);
CREATE TABLE uses (run INTEGER NOT NULL REFERENCES runs, kind TEXT NOT NULL, name TEXT NOT NULL, version TEXT);
INSERT INTO "uses" VALUES(4,'skill','ship','6622042d13b5');
INSERT INTO "uses" VALUES(4,'tool','capability_activate',NULL);
CREATE INDEX runs_by_conversation ON runs (conversation);
CREATE INDEX messages_by_run ON messages (run);
CREATE INDEX events_by_run ON events (run);
CREATE TRIGGER audit_keeps_its_rows BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_keeps_its_words BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE INDEX uses_by_run ON uses (run);
COMMIT;
