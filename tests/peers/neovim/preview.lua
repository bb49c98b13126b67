-- Renames with two doubtful calls in an unsaved buffer, and ticks the second.

local editor = require("editor")

editor.start()
editor.type_in("a [b] é.go", 'func lost() { println("é😀", one().Get("1"), two().Get("2")) }')
editor.edit("store.go", [[^\t\zsGet(]])

-- A plan that has gone stale under its preview is refused.
editor.command("Purlin rename Price")
editor.expect_panel("unknown: it depends on a name that is not declared")
editor.press("q")
editor.wait_until("&filetype ==# 'go'")
editor.run(function()
  vim.fn.append("$", "// Typed meanwhile.")
end)
editor.command("Purlin")
editor.expect_panel("Doubtful")
editor.press("gy")
editor.expect_notice("changed")
assert(not editor.text_of("store.go"):find("Price%("), "a stale plan was applied")
editor.press("u")

editor.edit("store.go", [[^\t\zsGet(]])
editor.command("Purlin rename Price")
editor.expect_panel("[x] store.go:6:2")
editor.press("]ca")
editor.expect_panel("[x] a [b] é.go:5:")
editor.press("gy")
editor.expect_notice("1 to review")
editor.expect_entry("[unknown", 'Get("1"), two().Price("2")')

-- On request, a plan without doubts is shown too.
editor.edit("store.go", [[type \zssale]])
editor.command("Purlin preview discount")
editor.expect_panel("type sale struct")
editor.press("gn:silent wall<CR>")
editor.wait_until("empty(getbufinfo({'bufmodified': 1}))")
