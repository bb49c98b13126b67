-- Has a model edit an open file that gopls already finds fault with, and then undoes that.

local editor = require("editor")

editor.start()
editor.edit("main.go")
editor.wait_until("!empty(v:lua.vim.diagnostic.get(0))")
local before = editor.text_of("main.go")

editor.command("Purlin run see to it")
editor.expect_panel("absent")
editor.press("gy")
editor.expect_chat("Not saved yet: main.go")
editor.assert_has(editor.text_of("main.go"), "absent")

editor.command("Purlin run /undo")
editor.wait_for("the edit undone", function()
  return editor.text_of("main.go") == before
end)
