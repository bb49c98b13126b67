-- Kills the server in the middle of a conversation's first task, and then the editor in the middle of another.

local editor = require("editor")

editor.start()
editor.type_in("store.go", "func typed() {}")

editor.command("Purlin run remember the heron")
editor.expect_panel("touch asked")
vim.uv.kill(editor.server_process(), "sigkill")
editor.expect_chat("The server stopped")
editor.expect_status("")
assert(editor.shown("purlin-review") == "", "the question outlived its server")

-- The code actions come back unasked.
editor.edit("store.go", "typed")
editor.press("gra")
editor.choose("Show change impact")
editor.expect_notice("typed has 1 site")

editor.command("Purlin run which bird?")
editor.expect_chat("A heron.", "✓ Done")
editor.command("Purlin symbols typed")
editor.expect_notice("1 symbol found")

editor.command("Purlin run go on")
editor.expect_chat("Still thinking")
local server = editor.server_process()
vim.uv.kill(editor.value("getpid()"), "sigkill")
local has_ended = vim.wait(60000, function()
  local is_listed, status = pcall(vim.fn.readfile, ("/proc/%d/stat"):format(server))
  return not is_listed or status[1]:find(") Z ", 1, true) ~= nil
end, 20)
assert(has_ended, "the server outlived the editor")
