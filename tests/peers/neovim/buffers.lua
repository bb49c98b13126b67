-- Lets tasks loose among open files that are not code, in two projects.

local editor = require("editor")

editor.start()
editor.run(function()
  vim.o.autoread = false
  vim.cmd("edit go.mod | edit basket.go | edit NOTES")
  vim.fn.setline(1, "typed, not saved")
end)

editor.command("Purlin run see to it")
editor.expect_panel("edited, not saved")
editor.press("gy")
editor.expect_panel("rm basket.go")
assert(editor.text_of("NOTES") == "edited, not saved", "the buffer was not edited")
assert(vim.fn.readfile("NOTES")[1] == "on disk", "the file was written under its buffer")
editor.press("gy")
editor.expect_chat("exit 0", "tokens in")
editor.assert_has(editor.text_of("go.mod"), "// appended")
editor.wait_until("!bufloaded('basket.go')")

-- A project elsewhere has no server until it is asked for something.
editor.command("edit ../other/a.py")
editor.wait_until("&filetype ==# 'python'")
editor.wait_until("luaeval('#vim.lsp.get_clients({ name = \"purlin\", _uninitialized = true })') == 1")
editor.command("Purlin run who calls inner")
editor.expect_chat("a.py:2", "✓ Done")
assert(not editor.shown("purlin-chat"):find("see to it"), "the projects share a chat")
editor.expect_entry("[call]", "inner()")

editor.edit("NOTES")
editor.command("Purlin toggle")
editor.expect_chat("see to it")

-- Without a repository or a manifest, the project is the working folder and not the file's own.
editor.run(function()
  vim.fn.mkdir("../bare/deep", "p")
  vim.cmd.cd("../bare")
  vim.fn.writefile({ "def lone(): ..." }, "deep/a.py")
  vim.fn.writefile({ "from deep.a import lone", "lone()" }, "main.py")
end)
editor.command("wincmd t | edit deep/a.py | Purlin callers lone")
editor.expect_notice("lone is used at")
editor.expect_entry("[call]", "lone()")
