-- Takes one hunk of an edit, denies a command, and goes back and forth with undo.

local editor = require("editor")

local FILE = "a [b] é.txt"

editor.start()
editor.edit("store.go")
editor.edit(FILE)
local before = editor.text_of(FILE)

editor.press(":Purlin<CR>see to it<CR>")
editor.expect_status("Purlin: waiting for you")
editor.press("<CR>")
editor.expect_panel("[x] hunk 2 of 2")
editor.press("R")
editor.expect_panel("[ ] hunk 2 of 2")
editor.press("Ar")
editor.expect_panel("[x] hunk 2 of 2")
editor.expect_panel("[ ] hunk 1 of 2")
editor.press("c")
editor.answer("Comment", "the first line stays")
editor.expect_panel("Comment: the first line stays")
editor.press("gy")

editor.expect_panel("touch denied")
editor.press("cnot now<CR>")
editor.expect_panel("Comment: not now")
editor.press("gn")
editor.expect_chat("accepted 1 of 2 hunks", "denied: not now", "Failed: a step was not approved", "tokens in")

local after = before:gsub("last", "LAST")
for _, step in ipairs({ { "undo", before }, { "redo", after } }) do
  editor.command("Purlin " .. step[1])
  editor.wait_for(step[1], function()
    return editor.text_of(FILE) == step[2]
  end)
  editor.expect_status("")
end
editor.command("silent wall")
editor.wait_until("empty(getbufinfo({'bufmodified': 1}))")
