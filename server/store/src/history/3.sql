-- The start of a run's task, and the record of what its model was given unasked. NULL on the direct route.
ALTER TABLE runs ADD task TEXT;
ALTER TABLE runs ADD context TEXT;

-- Each call of a tool and each activation of a skill. `version` is the id of the skill's text.
CREATE TABLE uses (run INTEGER NOT NULL REFERENCES runs, kind TEXT NOT NULL, name TEXT NOT NULL, version TEXT);
CREATE INDEX uses_by_run ON uses (run);

-- The texts that a skill has had or been offered, each under a hash of its own.
CREATE TABLE skill_texts (
    skill TEXT NOT NULL,
    version TEXT NOT NULL,
    text TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (skill, version)
);

-- One task done with each of two texts. A score is from 0 to 1.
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
