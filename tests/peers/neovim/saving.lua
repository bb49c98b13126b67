-- Has a task edit a buffer, and allows its command after another program has written that file.

local editor = require("editor")

editor.start()
editor.edit("shape.go")
editor.edit("notes.md")

editor.command("Purlin run see to it")
editor.expect_panel("ONE")
editor.press("gy")
editor.expect_panel("touch ran")
vim.fn.writefile({ "written elsewhere" }, "notes.md")
editor.press("gy")
editor.expect_notice("notes.md has changed on disk too")
editor.expect_chat("Not saved yet: notes.md")
