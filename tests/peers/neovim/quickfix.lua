-- Goes through everything that ends in the quickfix list.

local editor = require("editor")

--- The first entry that contains `text` must point at `code`.
---@param text string
---@param code string
local function expect_entry(text, code)
  local list = vim.fn.getqflist()
  local entry = vim.iter(list):find(function(item)
    return item.text:find(text, 1, true) ~= nil
  end)
  assert(entry, ("no entry with %q in %s"):format(text, vim.inspect(list)))
  vim.fn.bufload(entry.bufnr)
  local found = vim.fn.getbufoneline(entry.bufnr, entry.lnum):sub(entry.col)
  assert(vim.startswith(found, code), ("%q points at %q"):format(text, found))
end

editor.start()
editor.type_in_logger('func lost(w ResponseWriter) { println("é😀", w.Status(), undeclared().Status()) }')
editor.go_to_the_interface_method()

editor.choose_action("Show change impact")
editor.expect_notice("ResponseWriter.Status has")
expect_entry("[call] func lost", "Status(), undeclared()")
expect_entry("[test]", "Test")

vim.cmd("Purlin impact Status")
editor.expect_notice("`Status` matches")
expect_entry("[candidate] method Context.Status", "Status(code int)")

vim.cmd("Purlin rename Size")
editor.expect_notice("cannot rename")
assert(vim.fn.getqflist()[1].type == "E" and not vim.bo.modified, "a conflict must be listed and change nothing")

vim.cmd("Purlin rename StatusCode")
editor.expect_notice("to review")
expect_entry("[unknown: it depends on a name that is not declared]", "Status()) }")
