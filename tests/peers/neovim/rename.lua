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

-- `:Purlin undo` is for all its buffers, also after a save, and for none if one has changed.
editor.save_all()
editor.press("ox<Esc>")
editor.command("Purlin undo")
editor.expect_notice("cannot undo the rename of ResponseWriter.Status: response_writer.go has changed since")
editor.assert_has(editor.text_of("logger.go"), "w.StatusCode() }")
editor.press("uu")
editor.command("Purlin undo")
editor.expect_notice("undid the rename of ResponseWriter.Status in")
editor.assert_has(editor.text_of("logger.go"), "w.Status() }")
assert(editor.text_of("response_writer.go") == table.concat(on_disk, "\n"), "the undo went too far")
editor.command("Purlin redo")
editor.expect_notice("redid the rename")
editor.save_all()
