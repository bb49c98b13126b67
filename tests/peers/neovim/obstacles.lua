-- Renames past a buffer that cannot be modified, an old swap file and a buffer that is older than its file.

local editor = require("editor")

local crash = { "-c", "normal! ix", "-c", "preserve", "-c", "lua vim.uv.kill(vim.uv.os_getpid(), 'sigkill')" }
local crashed = vim.system({ vim.v.progpath, "--clean", "--headless", "total [1].go", unpack(crash) }):wait()
assert(crashed.signal == 9, crashed.stderr)

editor.start()
editor.edit("other.go")
editor.edit("shape.go", "Area")
editor.run(function()
  -- The editor was started without swap files.
  vim.o.updatecount, vim.go.swapfile = 200, true
  vim.fn.writefile({ "package shapes\r", "var pulled = Square{}.Area()\r" }, "other.go")
  vim.bo.modifiable = false
end)

editor.command("Purlin rename Size")
editor.expect_notice("shape.go cannot be modified")
editor.expect_all_saved()

editor.command("set modifiable | Purlin rename Size")
editor.expect_notice("renamed Square.Area to Size in 3 files")
editor.wait_until("swapname(bufadd('total [1].go')) =~# 'swo$'")
editor.save_all()
