-- Watches one subagent end while another is still at work.

local editor = require("editor")

editor.start()
editor.command("Purlin run look around")
-- Each helper's own lines are in order. Which of the two gets further first is open.
editor.expect_chat(": look left", " done")
editor.expect_chat(": look right", ": read_file notes.md")
