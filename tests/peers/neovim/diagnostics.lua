-- Has a model edit an open file that gopls already finds fault with, and then undoes that.

local editor = require("editor")

editor.start()
editor.edit("main.go")
editor.wait_for("the first diagnostics", function()
  return #vim.diagnostic.get(0) > 0
end)
local before = vim.fn.getline(1, "$")

vim.ui.select = function(_, _, choose)
  choose("Allow")
end
vim.cmd("Purlin run see to it")
editor.expect_notice("Purlin: ")
assert(vim.fn.search("absent") > 0, "the buffer was not edited")

vim.cmd("Purlin run /undo")
editor.expect_notice("Purlin: done.")
assert(vim.deep_equal(vim.fn.getline(1, "$"), before), "the edit was not undone")
