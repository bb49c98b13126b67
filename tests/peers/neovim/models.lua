-- Chooses models, gives a key, and goes back to an earlier conversation.

local editor = require("editor")

local KEY = "sk-typed-and-never-shown"

editor.start()
editor.run(function()
  vim.lsp.log.set_level("trace")
end)

editor.command("Purlin model")
editor.choose("ollama:scripted")
editor.expect_chat("/model ollama:scripted")
editor.expect_status("")
editor.command("Purlin run what is first?")
editor.expect_chat("Reply 1.", "✓ Done")

editor.command("Purlin model ollama:small")
editor.expect_panel("small")
editor.press("gy")
editor.expect_status("")

editor.command("Purlin model anthropic:scripted")
editor.answer("(hidden)", KEY)
editor.expect_status("")
editor.wait_until("g:opened =~# '^https://'")
editor.command("Purlin new")
editor.command("Purlin run what is second?")
editor.expect_chat("Reply 2.", "✓ Done")

local traces = editor.run(function()
  local log = table.concat(vim.fn.readfile(vim.lsp.log.get_filename()), "\n")
  return log .. vim.fn.execute({ "history all", "registers", "messages" })
end)
editor.assert_has(traces, "purlin/ask")
assert(not (traces .. editor.shown("purlin-chat")):find(KEY, 1, true), "the key was kept")

editor.command("Purlin history")
editor.choose("what is first?")
editor.expect_chat("what is first?", "Reply 1.")

editor.press(":Purlin<CR>/secr<Tab>")
editor.wait_until("getline(1) ==# '/secrets'")
editor.press("<C-u><Up>")
editor.wait_until("getline(1) =~# '^/resume'")
