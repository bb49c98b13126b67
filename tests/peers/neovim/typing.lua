-- Goes on typing while a task asks, adds a message, and stops a task under its open question.

local editor = require("editor")

editor.start()
editor.edit("store.go")

editor.press(":Purlin run see to it<CR>Go// ")
editor.expect_notice("a question waits")
editor.wait_until("mode() ==# 'i'")
editor.press("gy ga 1 y<Esc>gy")
editor.wait_until("mode() ==# 'n' && getline('$') ==# '// gy ga 1 y'")
editor.expect_notice("a question waits")
editor.expect_status("Purlin: waiting for you")

editor.command("Purlin run and be brief")
editor.wait_until([[!empty(filter(getwininfo(), "getwinvar(v:val.winid, '&winbar') =~# 'Next turn: and be brief'"))]])
editor.command("Purlin")
editor.expect_panel("echo first")
-- The second answer is on its way before its question could be read.
editor.press("gy")
editor.wait_for("the second question", function()
  return editor.run(function()
    if vim.fn.getline(1) ~= "touch second" then
      return false
    end
    local is_fresh = vim.api.nvim_win_get_config(0).footer == nil
    return not is_fresh or vim.cmd("normal gy")
  end)
end)
editor.expect_panel("touch second")

editor.command("Purlin cancel")
editor.expect_chat("exit 0", "› and be brief", "✗ Cancelled")
assert(editor.shown("purlin-review") == "", "the question outlived its task")
editor.expect_status("")
