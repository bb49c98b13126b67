PRAGMA foreign_keys = OFF;
PRAGMA user_version = 4;
BEGIN TRANSACTION;
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    conversation TEXT,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL
);
INSERT INTO "audit" VALUES(1,1798709797868,'34a0fcbaa88aa0dc','callers','Absent','no symbol matches `Absent`');
INSERT INTO "audit" VALUES(2,1798709798004,'5e127f57ce39dc71','rename_plan','Store.Get to Price','done');
INSERT INTO "audit" VALUES(3,1798709798009,'5e127f57ce39dc71','apply_rename_plan','Rename Store.Get to Price: 9 sites in 3 files','allowed in advance');
INSERT INTO "audit" VALUES(4,1798709798020,'5e127f57ce39dc71','apply_rename_plan','','done');
INSERT INTO "audit" VALUES(5,1798709798044,'7ca72711b14c1866','plan_run','plan.json','plan 1 is not done; `purlin plan resume 1` runs what is not done');
CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    name TEXT UNIQUE,
    updated INTEGER NOT NULL,
    -- What the model has seen of each file.
    reads TEXT NOT NULL DEFAULT '{}'
, parent TEXT);
INSERT INTO "conversations" VALUES('7ca72711b14c1866','/runplan plan.json',NULL,1798709797838,'{}',NULL);
INSERT INTO "conversations" VALUES('34a0fcbaa88aa0dc','who calls Absent',NULL,1798709797855,'{}','7ca72711b14c1866');
INSERT INTO "conversations" VALUES('5e127f57ce39dc71','Rename Store.Get to Price',NULL,1798709797872,'{}','7ca72711b14c1866');
CREATE TABLE events (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, body TEXT, artifact TEXT);
INSERT INTO "events" VALUES(1,1,'{"kind":"started","model":null}',NULL);
INSERT INTO "events" VALUES(2,1,'{"kind":"toolStarted","callId":"call","tool":"plan_run","subject":"plan.json"}',NULL);
INSERT INTO "events" VALUES(3,1,'{"kind":"helper","helper":{"id":"plan-1/price","role":"node","title":"Rename Store.Get to Price","status":"waiting","detail":"","sessionId":null,"branch":null,"changedFiles":[]}}',NULL);
INSERT INTO "events" VALUES(4,1,'{"kind":"helper","helper":{"id":"plan-1/ask","role":"node","title":"who calls Absent","status":"waiting","detail":"","sessionId":null,"branch":null,"changedFiles":[]}}',NULL);
INSERT INTO "events" VALUES(5,1,'{"kind":"helper","helper":{"id":"plan-1/price","role":"node","title":"Rename Store.Get to Price","status":"running","detail":"","sessionId":"5e127f57ce39dc71","branch":null,"changedFiles":[]}}',NULL);
INSERT INTO "events" VALUES(6,1,'{"kind":"helper","helper":{"id":"plan-1/ask","role":"node","title":"who calls Absent","status":"running","detail":"","sessionId":"34a0fcbaa88aa0dc","branch":null,"changedFiles":[]}}',NULL);
INSERT INTO "events" VALUES(7,2,'{"kind":"started","model":null}',NULL);
INSERT INTO "events" VALUES(8,2,'{"kind":"toolStarted","callId":"question","tool":"callers","subject":"Absent"}',NULL);
INSERT INTO "events" VALUES(9,1,'{"kind":"helper","helper":{"id":"plan-1/ask","role":"node","title":"who calls Absent","status":"running","detail":"callers Absent","sessionId":"34a0fcbaa88aa0dc","branch":null,"changedFiles":[]}}',NULL);
INSERT INTO "events" VALUES(10,2,'{"kind":"toolFinished","callId":"question","tool":"callers","error":"no symbol matches `Absent`"}',NULL);
INSERT INTO "events" VALUES(11,1,'{"kind":"helper","helper":{"id":"plan-1/ask","role":"node","title":"who calls Absent","status":"failed","detail":"no symbol matches `Absent`","sessionId":"34a0fcbaa88aa0dc","branch":null,"changedFiles":[]}}',NULL);
INSERT INTO "events" VALUES(12,3,'{"kind":"started","model":null}',NULL);
INSERT INTO "events" VALUES(13,3,'{"kind":"toolStarted","callId":"plan","tool":"rename_plan","subject":"Store.Get to Price"}',NULL);
INSERT INTO "events" VALUES(14,1,'{"kind":"helper","helper":{"id":"plan-1/price","role":"node","title":"Rename Store.Get to Price","status":"running","detail":"rename_plan Store.Get to Price","sessionId":"5e127f57ce39dc71","branch":null,"changedFiles":[]}}',NULL);
INSERT INTO "events" VALUES(15,3,'{"kind":"result","result":{"kind":"rename","symbol":{"name":"Store.Get","kind":"method","path":"store.go","line":6,"column":2},"sites":[{"path":"basket.go","line":11,"column":32,"role":"call","verdict":"resolved","enclosing":"basket.total","text":"cents += b.Get(item) * store.Get(item)"},{"path":"main.go","line":10,"column":21,"role":"call","verdict":"resolved","enclosing":"main","text":"fmt.Println(store.Get(\"tea\"), order.total(store))"},{"path":"store.go","line":5,"column":5,"role":"reference","verdict":"resolved","enclosing":"Store.Get","text":"// Get returns the price of an item."},{"path":"store.go","line":6,"column":2,"role":"declaration","verdict":"resolved","enclosing":"Store.Get","text":"Get(item string) int"},{"path":"store.go","line":11,"column":18,"role":"implementation","verdict":"resolved","enclosing":"catalog.Get","text":"func (c catalog) Get(item string) int { return c[item] }"},{"path":"store.go","line":19,"column":4,"role":"reference","verdict":"resolved","enclosing":"sale.Get","text":"// Get lowers the price that [Store.Get] returns."},{"path":"store.go","line":19,"column":37,"role":"reference","verdict":"resolved","enclosing":null,"text":"// Get lowers the price that [Store.Get] returns."},{"path":"store.go","line":20,"column":15,"role":"implementation","verdict":"resolved","enclosing":"sale.Get","text":"func (s sale) Get(item string) int {"},{"path":"store.go","line":21,"column":17,"role":"call","verdict":"resolved","enclosing":"sale.Get","text":"return s.Store.Get(item) * (100 - s.percent) / 100"}],"excluded":2,"mentions":[],"coverage":{"files":3,"gaps":[]},"newName":"Price","conflicts":[],"complete":true,"includeAmbiguous":false,"applied":false,"changedFiles":[],"plannedFiles":["basket.go","main.go","store.go"],"diff":"--- a/basket.go\n+++ b/basket.go\n@@ -9,5 +9,5 @@\n func (b basket) total(store Store) (cents int) {\n \tfor item := range b.counts {\n-\t\tcents += b.Get(item) * store.Get(item)\n+\t\tcents += b.Get(item) * store.Price(item)\n \t}\n \treturn cents\n--- a/main.go\n+++ b/main.go\n@@ -8,5 +8,5 @@\n \torder := basket{counts: map[string]int{\"tea\": 2, \"bread\": 1}}\n \tfor _, store := range []Store{prices, sale{prices, 10}} {\n-\t\tfmt.Println(store.Get(\"tea\"), order.total(store))\n+\t\tfmt.Println(store.Price(\"tea\"), order.total(store))\n \t}\n }\n--- a/store.go\n+++ b/store.go\n@@ -3,11 +3,11 @@\n // A Store keeps prices, in cents.\n type Store interface {\n-\t// Get returns the price of an item.\n-\tGet(item string) int\n+\t// Price returns the price of an item.\n+\tPrice(item string) int\n }\n \n type catalog map[string]int\n \n-func (c catalog) Get(item string) int { return c[item] }\n+func (c catalog) Price(item string) int { return c[item] }\n \n // A sale takes a share off the prices of another [Store].\n@@ -17,6 +17,6 @@\n }\n \n-// Get lowers the price that [Store.Get] returns.\n-func (s sale) Get(item string) int {\n-\treturn s.Store.Get(item) * (100 - s.percent) / 100\n+// Price lowers the price that [Store.Price] returns.\n+func (s sale) Price(item string) int {\n+\treturn s.Store.Price(item) * (100 - s.percent) / 100\n }\n","planId":"plan-1"}}',NULL);
INSERT INTO "events" VALUES(16,3,'{"kind":"toolFinished","callId":"plan","tool":"rename_plan","error":null}',NULL);
INSERT INTO "events" VALUES(17,3,'{"kind":"toolStarted","callId":"apply","tool":"apply_rename_plan","subject":""}',NULL);
INSERT INTO "events" VALUES(18,1,'{"kind":"helper","helper":{"id":"plan-1/price","role":"node","title":"Rename Store.Get to Price","status":"running","detail":"apply_rename_plan","sessionId":"5e127f57ce39dc71","branch":null,"changedFiles":[]}}',NULL);
INSERT INTO "events" VALUES(19,3,'{"kind":"filesChanged","paths":["basket.go","main.go","store.go"]}',NULL);
INSERT INTO "events" VALUES(20,3,'{"kind":"toolFinished","callId":"apply","tool":"apply_rename_plan","error":null,"allowedBy":"yes"}',NULL);
INSERT INTO "events" VALUES(21,1,'{"kind":"helper","helper":{"id":"plan-1/price","role":"node","title":"Rename Store.Get to Price","status":"done","detail":"Renamed Store.Get to Price: 9 sites in 3 files.","sessionId":"5e127f57ce39dc71","branch":"purlin/plan-1/price","changedFiles":["basket.go","main.go","store.go"]}}',NULL);
INSERT INTO "events" VALUES(22,1,'{"kind":"toolFinished","callId":"call","tool":"plan_run","error":null}',NULL);
CREATE TABLE lists (name TEXT NOT NULL, item TEXT NOT NULL, UNIQUE (name, item));
INSERT INTO "lists" VALUES('typed','/runplan plan.json');
CREATE TABLE messages (id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, body TEXT, artifact TEXT);
INSERT INTO "messages" VALUES(1,1,'{"kind":"task","text":"/runplan plan.json"}',NULL);
INSERT INTO "messages" VALUES(2,2,'{"kind":"task","text":"who calls Absent"}',NULL);
INSERT INTO "messages" VALUES(3,2,'{"kind":"assistant","text":"\nStopped: no symbol matches `Absent`","calls":[]}',NULL);
INSERT INTO "messages" VALUES(4,2,'{"kind":"ended","outcome":"failed: no symbol matches `Absent`","changedFiles":[]}',NULL);
INSERT INTO "messages" VALUES(5,3,'{"kind":"task","text":"Rename Store.Get to Price"}',NULL);
INSERT INTO "messages" VALUES(6,3,'{"kind":"assistant","text":"Renamed Store.Get to Price: 9 sites in 3 files.","calls":[]}',NULL);
INSERT INTO "messages" VALUES(7,3,'{"kind":"ended","outcome":"done","changedFiles":["basket.go","main.go","store.go"]}',NULL);
INSERT INTO "messages" VALUES(8,1,'{"kind":"ended","outcome":"failed: plan 1 is not done; `purlin plan resume 1` runs what is not done","changedFiles":[]}',NULL);
CREATE TABLE plan_nodes (plan INTEGER NOT NULL REFERENCES plans, node TEXT NOT NULL, ending TEXT NOT NULL, PRIMARY KEY (plan, node));
INSERT INTO "plan_nodes" VALUES(1,'ask','{"id":"plan-1/ask","role":"node","title":"who calls Absent","status":"failed","detail":"no symbol matches `Absent`","sessionId":"34a0fcbaa88aa0dc","branch":null,"changedFiles":[]}');
INSERT INTO "plan_nodes" VALUES(1,'price','{"id":"plan-1/price","role":"node","title":"Rename Store.Get to Price","status":"done","detail":"Renamed Store.Get to Price: 9 sites in 3 files.","sessionId":"5e127f57ce39dc71","branch":"purlin/plan-1/price","changedFiles":["basket.go","main.go","store.go"]}');
CREATE TABLE plans (id INTEGER PRIMARY KEY AUTOINCREMENT, nodes TEXT NOT NULL, model TEXT, base TEXT, created INTEGER NOT NULL);
INSERT INTO "plans" VALUES(1,'[{"id":"price","task":"Rename Store.Get to Price","dependsOn":[],"mode":"edit"},{"id":"ask","task":"who calls Absent","dependsOn":[],"mode":"inspect"}]',NULL,'7079ce1df71edb140ca5ef2791d9ca72aec3a1bc',1798709797841);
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
, cached_tokens INTEGER NOT NULL DEFAULT 0, domain TEXT, passed INTEGER, task TEXT, context TEXT, parent INTEGER REFERENCES runs);
INSERT INTO "runs" VALUES(1,'7ca72711b14c1866',1798709797838,NULL,NULL,'failed',0,0,0,0.0,0,0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(2,'34a0fcbaa88aa0dc',1798709797855,NULL,NULL,'failed',0,0,0,0.0,0,0,0,NULL,NULL,NULL,NULL,1);
INSERT INTO "runs" VALUES(3,'5e127f57ce39dc71',1798709797872,NULL,NULL,'done',0,0,0,0.0,0,0,0,NULL,NULL,NULL,NULL,1);
CREATE TABLE skill_texts (
    skill TEXT NOT NULL,
    version TEXT NOT NULL,
    text TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (skill, version)
);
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
CREATE TABLE uses (run INTEGER NOT NULL REFERENCES runs, kind TEXT NOT NULL, name TEXT NOT NULL, version TEXT);
CREATE TABLE worktrees (
    name TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    branch TEXT NOT NULL,
    start TEXT NOT NULL,
    needs TEXT NOT NULL,
    state TEXT NOT NULL,
    created INTEGER NOT NULL,
    -- The checkpoint of its integration, or 0 if that had none.
    integration INTEGER
);
INSERT INTO "worktrees" VALUES('plan-1/price','Rename Store.Get to Price','purlin/plan-1/price','7079ce1df71edb140ca5ef2791d9ca72aec3a1bc','','ready',1798709797855,NULL);
CREATE INDEX runs_by_conversation ON runs (conversation);
CREATE INDEX messages_by_run ON messages (run);
CREATE INDEX events_by_run ON events (run);
CREATE TRIGGER audit_keeps_its_rows BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_keeps_its_words BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE INDEX uses_by_run ON uses (run);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('plans',1);
COMMIT;
