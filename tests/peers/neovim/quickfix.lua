-- Goes through the reports on a real project, and the conflicts and doubts of a rename.

local editor = require("editor")

require("gin").start('func lost(w ResponseWriter) { println("é😀", w.Status(), undeclared().Status()) }')

editor.press("gra")
editor.choose("Show change impact")
editor.expect_notice("ResponseWriter.Status has")
editor.expect_entry("[call] func lost", "Status(), undeclared()")
editor.expect_entry("[test]", "Test")

editor.press("gra")
editor.choose("Show affected tests")
editor.expect_notice("ResponseWriter.Status is reached by")
editor.wait_until("getqflist()[0].text =~# '^go test'")
editor.expect_entry("[test]", "Test")

editor.command("Purlin impact Status")
editor.expect_notice("`Status` matches")
editor.expect_entry("[candidate] method Context.Status", "Status(code int)")

editor.command("Purlin dead-code")
editor.expect_notice("dead symbol")
editor.expect_entry("function lost", "lost(")

editor.command("Purlin test-gaps")
editor.expect_notice("No test reaches")
editor.expect_entry("function lost", "lost(")

editor.command("Purlin rename Size")
editor.expect_notice("cannot rename")
editor.wait_until("getqflist()[0].type ==# 'E' && !&modified")

editor.command("Purlin rename StatusCode")
editor.expect_panel("[ ] logger.go")
editor.press("gy")
editor.expect_notice("to review")
editor.expect_entry("[unknown: it depends on a name that is not declared]", "Status()) }")
