PRAGMA foreign_keys = OFF;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "automations" VALUES(1,'','command','{"schedule":{"every":{"seconds":3600}},"job":{"command":"touch ran"},"grant":{"permissions":{"bash":"ask","edit":"ask","write":"ask","fetch":"ask","tools":"ask","bash_allow":[],"bash_deny":[],"paths_allow":[],"fetch_allow":[],"tools_allow":[],"tools_deny":[]},"denied_paths":[[],[]],"always":[],"allow":[],"yes":false,"plan":false,"max_cost":null,"max_turns":null,"model":null}}',0,1798713398261);
INSERT INTO "automations" VALUES(2,'','prompt','{"schedule":{"cron":{"line":"0 9 * * 1-5","zone":"Europe/Oslo"}},"job":{"prompt":"tidy up"},"grant":{"permissions":{"bash":"ask","edit":"ask","write":"ask","fetch":"ask","tools":"ask","bash_allow":[],"bash_deny":[],"paths_allow":[],"fetch_allow":[],"tools_allow":[],"tools_deny":[]},"denied_paths":[[],[]],"always":[],"allow":["go test *"],"yes":false,"plan":false,"max_cost":0.5,"max_turns":null,"model":"ollama:small"}}',0,1798790400000);
INSERT INTO "automations" VALUES(3,'','tool','{"schedule":{"once":{"at":4070941200000}},"job":{"tool":{"name":"dead_code","arguments":{}}},"grant":{"permissions":{"bash":"ask","edit":"ask","write":"ask","fetch":"ask","tools":"ask","bash_allow":[],"bash_deny":[],"paths_allow":[],"fetch_allow":[],"tools_allow":[],"tools_deny":[]},"denied_paths":[[],[]],"always":[],"allow":[],"yes":false,"plan":false,"max_cost":null,"max_turns":null,"model":null}}',0,4070941200000);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    automation INTEGER NOT NULL REFERENCES automations ON DELETE CASCADE,
    started INTEGER NOT NULL,
    -- NULL until it ends, and for ever if it was killed.
    outcome TEXT,
    detail TEXT NOT NULL DEFAULT '',
    conversation TEXT
);
INSERT INTO "runs" VALUES(1,1,1798709798418,'done','[exit code 0]','e26c19d51c1a57d5');
CREATE INDEX runs_by_automation ON runs (automation);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('automations',3);
COMMIT;
