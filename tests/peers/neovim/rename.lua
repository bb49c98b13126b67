-- Renames through the code action menu, with a call that exists only in a buffer, and saves everything.

local editor = require("editor")

require("gin").start()
local on_disk = vim.fn.readfile("response_writer.go")

editor.press("gra")
editor.assert_has(table.concat(editor.choose("Rename with graph")), "[gopls]")
editor.wait_until("getcmdline() ==# 'Status'")
editor.answer("Rename ResponseWriter.Status", "StatusCode")
editor.expect_notice("renamed ResponseWriter.Status to StatusCode")

assert(vim.deep_equal(vim.fn.readfile("response_writer.go"), on_disk), "the rename wrote to the disk")
editor.press("u")
editor.wait_until("!&modified")
editor.press("<C-r>")
editor.wait_until("&modified")
editor.save_all()
