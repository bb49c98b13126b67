-- Installs the plugin with the manual's recipe for `vim.pack`, and uses it.

local editor = require("editor")

editor.start({}, vim.fs.normalize("~/recipe.lua"))
editor.edit("basket.go", "total")
editor.command("Purlin callers")
editor.expect_notice("basket.total is used at 1 site")
editor.command("help purlin")
editor.wait_until("expand('%:p') =~# '/site/pack/.*/editors/nvim/doc/purlin.txt$'")
