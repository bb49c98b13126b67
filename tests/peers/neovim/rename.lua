-- Renames through the code action menu, with a call that exists only in a buffer, and saves everything.

local editor = require("editor")

editor.start()
editor.type_a_call()
editor.go_to_the_interface_method()
local on_disk = vim.fn.readfile("response_writer.go")

editor.choose_action("Rename with graph", "StatusCode")
editor.expect_notice("renamed ResponseWriter.Status to StatusCode")

assert(vim.deep_equal(vim.fn.readfile("response_writer.go"), on_disk), "the rename wrote to the disk")
vim.cmd("silent undo")
assert(vim.deep_equal(vim.fn.getline(1, "$"), on_disk), "one undo did not restore the file")
vim.cmd("silent redo")
vim.cmd("silent wall")
