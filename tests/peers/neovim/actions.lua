-- Uses the code actions that start a task or change a signature, and a range.

local editor = require("editor")

---@param title string
---@param prompt? string
---@param typed? string
local function act(title, prompt, typed)
  editor.press("gra")
  editor.choose(title)
  if prompt then
    editor.answer(prompt, typed)
  end
end

---@param reply string
local function expect_reply(reply)
  editor.expect_chat(reply, "tokens in")
end

editor.start()
editor.type_in("store.go", "type empty struct{}; var _ Store = empty{}")
editor.edit("store.go", [[type \zsStore]])
act("Find missing implementations")
editor.expect_notice("1 type with members missing")
editor.expect_entry("[lacks Get]", "empty struct")

editor.edit("store.go", "100 - s")
act("Ask about this", "Ask about", "why a hundred?")
expect_reply("Reply 1.")

editor.edit("store.go", "= \\zsempty")
editor.wait_until("!empty(v:lua.vim.diagnostic.get(0))")
editor.command("$Purlin run what is wrong here?")
editor.expect_chat("store.go:24, 1 diagnostic")
expect_reply("Reply 2.")

for _, action in ipairs({
  { "Fix this diagnostic", "= \\zsempty" },
  { "Write tests for this", "100 - s" },
  { "Edit this", "100 - s", "How to change", "round up" },
  { "Run this comment", "@purlin" },
}) do
  editor.edit("store.go", action[2])
  editor.command("Purlin new")
  editor.wait_for("an empty chat", function()
    return not editor.shown("purlin-chat"):find("Reply")
  end)
  act(action[1], action[3], action[4])
  expect_reply("Reply")
end

editor.edit("main.go", "total")
act("Change signature", "basket.total", "add tax int=0")
editor.expect_notice("changed basket.total")
editor.assert_has(editor.text_of("main.go"), "order.total(store, 0)")
