-- Renames with a certain and two doubtful calls in an unsaved buffer, and ticks the last.

local editor = require("editor")

editor.start()
editor.type_in("other.go", 'func typed(s Square) { println("é😀", s.Area(), one().Area(), two().Area()) }')
editor.edit("shape.go", "Area")

-- A plan that has gone stale under its preview is refused.
editor.command("Purlin rename Size")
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
assert(not editor.text_of("shape.go"):find("Size"), "a stale plan was applied")
editor.press("u")
editor.wait_until("!&modified")

editor.edit("shape.go", "Area")
editor.press("gra")
editor.choose("Rename with graph")
editor.answer("Rename Square.Area", "Size")
editor.expect_panel("[x] total [1].go:3:37")
editor.press("]ca")
editor.expect_panel("[x] other.go:3:68")
editor.press("gy")
editor.expect_notice("1 to review")
editor.expect_entry("[unknown", "Area(), two().Size()")

-- On request, a plan without doubts is shown too.
editor.edit("shape.go", [[type \zsSquare]])
editor.command("Purlin preview Tile")
editor.expect_panel("type Square struct")

-- One that was put off gives way to the next.
editor.press("q")
editor.wait_until("&filetype ==# 'go'")
editor.edit("shape.go", "side")
editor.command("Purlin preview edge")
editor.expect_panel("s.side * s.side")
editor.wait_until("nvim_win_get_config(0).title[0][0] =~# 'edge'")
editor.press("gn")
editor.expect_status("")
editor.save_all()
