-- A helper's conversation belongs to that of the task that it works for, and is not listed. An automation's has ''.
ALTER TABLE conversations ADD parent TEXT;
ALTER TABLE runs ADD parent INTEGER REFERENCES runs;

-- `nodes` is the plan's JSON. `base` is the commit of the user's state that its worktrees start from.
CREATE TABLE plans (id INTEGER PRIMARY KEY AUTOINCREMENT, nodes TEXT NOT NULL, model TEXT, base TEXT, created INTEGER NOT NULL);

-- How each node has ended, as JSON.
CREATE TABLE plan_nodes (plan INTEGER NOT NULL REFERENCES plans, node TEXT NOT NULL, ending TEXT NOT NULL, PRIMARY KEY (plan, node));

-- `start` is the user's state with the changes of the worktrees in `needs`, which has a name on each line.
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
