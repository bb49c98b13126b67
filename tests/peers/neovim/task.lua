-- Gives a task with a build, and allows each step. Saves nothing itself.

local editor = require("editor")

require("gin").start()

-- With the two open files stale on disk and the others renamed, gin would not build.
editor.command("Purlin run Rename ResponseWriter.Status to StatusCode and check with 'go build ./...'")
editor.expect_panel("func typed")
editor.press("gy")
editor.expect_panel("go build ./...")
editor.press("gy")
editor.expect_chat("exit 0", "✓ Done")

editor.expect_all_saved()
