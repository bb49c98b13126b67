-- Takes one hunk of an edit, denies another edit, and goes back and forth with undo.

local editor = require("editor")

editor.start()
editor.edit("shape.go")
editor.edit("notes.md")
local before = editor.text_of("notes.md")

editor.press(":Purlin<CR>see to it<CR>")
editor.expect_status("Purlin: waiting for you")
editor.press("<CR>")
editor.expect_panel("[x] hunk 2 of 2")
editor.press("R")
editor.expect_panel("[ ] hunk 1 of 2")
editor.press("Aar")
editor.expect_panel("[x] hunk 1 of 2")
editor.expect_panel("[ ] hunk 2 of 2")
editor.press("c")
editor.answer("Comment", "the last line stays")
editor.expect_panel("Comment: the last line stays")
editor.press("gy")

editor.expect_panel("four")
editor.press("cnot now<CR>")
editor.expect_panel("Comment: not now")
editor.press("gn")
editor.expect_chat("accepted 1 of 2 hunks", "denied: not now", "Only one hunk was taken.", "Not saved yet: notes.md")

local after = before:gsub("one", "ONE")
for _, step in ipairs({ { "undo", before }, { "redo", after } }) do
  editor.command("Purlin " .. step[1])
  editor.wait_for(step[1], function()
    return editor.text_of("notes.md") == step[2]
  end)
  editor.expect_status("")
end
editor.save_all()

-- With no task running, the chat does not keep `:quit` from closing its tab page.
editor.command("tab sbuffer notes.md | Purlin")
editor.wait_until("tabpagenr('$') == 2 && &filetype ==# 'purlin-prompt'")
editor.command("wincmd h | quit")
editor.wait_until("tabpagenr('$') == 1")
