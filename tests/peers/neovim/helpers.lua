-- Watches one subagent end while another is still at work.

local editor = require("editor")

editor.start()
editor.command("Purlin run look around")
editor.expect_chat(": look left", " done", ": read_file notes.md")
