ALTER TABLE runs ADD cached_tokens INTEGER NOT NULL DEFAULT 0;

-- The kind of task, and whether its result held. Both are NULL unless a test, a check or a guard could tell.
ALTER TABLE runs ADD domain TEXT;
ALTER TABLE runs ADD passed INTEGER;
