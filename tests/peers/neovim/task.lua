-- Gives a task with a build, and allows each step. Saves nothing itself.

local editor = require("editor")

editor.start()
editor.type_a_call()
editor.go_to_the_interface_method()

local questions = 0
vim.ui.select = function(choices, _, choose)
  assert(choices[1] == "Deny", "a stray key must not allow anything")
  questions = questions + 1
  choose("Allow")
end

-- With the two open files stale on disk and the others renamed, gin would not build.
vim.cmd("Purlin run Rename ResponseWriter.Status to StatusCode and check with 'go build ./...'")
editor.expect_notice("Purlin: done.")

assert(questions == 2, "expected to be asked about the edit and the build")
assert(#vim.fn.getbufinfo({ bufmodified = 1, buflisted = 1 }) == 0, "a buffer was left unsaved")
