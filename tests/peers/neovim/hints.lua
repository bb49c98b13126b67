-- Switches on the lenses, hints and warnings.

local editor = require("editor")

---@param pattern string Lua's, for the message.
---@param severity integer
local function expect_diagnostic(pattern, severity)
  editor.wait_for(pattern, function()
    return vim.iter(editor.value("v:lua.vim.diagnostic.get()")):any(function(diagnostic)
      return diagnostic.source == "purlin" and diagnostic.severity == severity and diagnostic.message:find(pattern)
    end)
  end)
end

editor.start({ init_options = { callerLenses = true, deadCodeHints = true, verifyWarnings = true } })
editor.run(function()
  vim.api.nvim_create_autocmd("LspNotify", {
    callback = function(event)
      if event.data.method == "purlin/diagnostics" then
        vim.g.forwarded = (vim.g.forwarded or "") .. vim.json.encode(event.data.params)
      end
    end,
  })
end)

editor.edit("main.go")
editor.edit("basket.go", "total")
editor.wait_for("a lens", function()
  return vim.inspect(editor.value("v:lua.vim.lsp.codelens.get()")):find("1 caller")
end)
editor.command("lua vim.lsp.codelens.run()")
editor.expect_notice("basket.total is used at 1 site")

editor.type_in("store.go", "func idle() {}")
expect_diagnostic("idle", vim.diagnostic.severity.HINT)

editor.edit("basket.go", "total")
editor.press("cwsum<Esc>")
expect_diagnostic("total", vim.diagnostic.severity.WARN)

editor.wait_until("get(g:, 'forwarded', '') =~# 'order.total undefined'")
for _, diagnostic in ipairs(editor.value("v:lua.vim.diagnostic.get()")) do
  local is_forwarded = editor.value("g:forwarded"):find(vim.json.encode(diagnostic.message), 1, true)
  assert(not (diagnostic.source == "purlin" and is_forwarded), "Purlin was told its own " .. diagnostic.message)
end

editor.command("Purlin verify")
editor.expect_notice("incomplete: 1 site left behind")
editor.expect_entry("", "total(store)")
