-- Starts a second Neovim, set up as the manual says with gopls beside Purlin, and presses its keys as a user would.

local M = {}

--- Turns a hang into a failure. A cold gopls on a slow machine stays well below it.
local PATIENCE_MS = 300000

local channel

--- Calls a function in the editor. It can use its arguments, and none of the locals around it.
---@param action function
---@return any
function M.run(action, ...)
  local call = "return loadstring((...))(select(2, ...))"
  local result = vim.rpcrequest(channel, "nvim_exec_lua", call, { string.dump(action), ... })
  return result ~= vim.NIL and result or nil
end

--- The value of a Vimscript expression in the editor.
---@param expression string
---@return any
function M.value(expression)
  return vim.rpcrequest(channel, "nvim_eval", expression)
end

---@param keys string
function M.press(keys)
  assert(vim.rpcrequest(channel, "nvim_input", keys) == #keys, "the editor took only some of the keys")
end

---@param line string
function M.command(line)
  M.press(("<C-\\><C-n>:%s<CR>"):format(line))
end

--- The text of this tab page's window with that filetype, or nothing.
---@param filetype string
---@return string
function M.shown(filetype)
  return M.run(function(wanted)
    for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
      local buffer = vim.api.nvim_win_get_buf(window)
      if vim.bo[buffer].filetype == wanted then
        return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
      end
    end
    return ""
  end, filetype)
end

--- The text of a file's buffer.
---@param file string
---@return string
function M.text_of(file)
  return M.run(function(name)
    return table.concat(vim.fn.getbufline(vim.fn.bufadd(name), 1, "$"), "\n")
  end, file)
end

---@param what string
---@param condition fun(): any
function M.wait_for(what, condition)
  local is_met = vim.wait(PATIENCE_MS, function()
    return M.value("v:errmsg") ~= "" or condition() and true
  end, 20)
  if not is_met or M.value("v:errmsg") ~= "" then
    local seen = { M.value("execute('messages')"), M.shown("purlin-chat"), vim.inspect(M.value("g:notices")) }
    error(("never saw %s:\n%s"):format(what, table.concat(seen, "\n")), 2)
  end
end

---@param expression string Vimscript.
function M.wait_until(expression)
  M.wait_for(expression, function()
    return M.value(expression) == 1
  end)
end

---@param text string
---@param expected string
function M.assert_has(text, expected)
  assert(text:find(expected, 1, true), ("no %q in:\n%s"):format(expected, text))
end

--- Waits for the plugin's next notice, which must contain `expected`.
---@param expected string
function M.expect_notice(expected)
  M.wait_until("!empty(g:notices)")
  M.assert_has(M.value("remove(g:notices, 0)"), expected)
end

--- Waits until the chat has these texts, in this order.
---@param ... string
function M.expect_chat(...)
  local pattern = table.concat(vim.tbl_map(vim.pesc, { ... }), ".*")
  M.wait_for(pattern, function()
    return M.shown("purlin-chat"):find(pattern)
  end)
end

---@param expected string What `require("purlin").status()` is to be.
function M.expect_status(expected)
  M.wait_until(([[v:lua.require'purlin'.status() ==# '%s']]):format(expected))
end

--- Waits for a panel that takes answers, which it shows by listing its keys.
---@param expected string A part of its text.
function M.expect_panel(expected)
  M.wait_for("a panel with " .. expected, function()
    return M.value("has_key(nvim_win_get_config(0), 'footer')") == 1
      and M.shown("purlin-review"):find(expected, 1, true)
  end)
end

--- Waits for a prompt on the command line, and replaces what it offers.
---@param prompt string
---@param typed string
function M.answer(prompt, typed)
  M.wait_for("the prompt " .. prompt, function()
    return M.value("getcmdprompt()"):find(prompt, 1, true)
  end)
  M.press("<C-u>" .. typed .. "<CR>")
end

--- Waits for Neovim's own menu, and types the number of an entry.
---@param entry string
---@return string[] entries
function M.choose(entry)
  M.wait_until("!empty(g:menu)")
  local menu = M.value("remove(g:menu, 0, -1)")
  for number, label in ipairs(menu) do
    if label:find(entry, 1, true) then
      M.press(number .. "<CR>")
      return menu
    end
  end
  error(("no %q in %s"):format(entry, vim.inspect(menu)))
end

--- The first entry of the quickfix list that contains `text` must point at `code`.
---@param text string
---@param code string
function M.expect_entry(text, code)
  local list = M.value("getqflist()")
  local entry = vim.iter(list):find(function(item)
    return item.text:find(text, 1, true) ~= nil
  end)
  assert(entry, ("no entry with %q in %s"):format(text, vim.inspect(list)))
  local found = M.run(function(item)
    vim.fn.bufload(item.bufnr)
    return vim.fn.getbufoneline(item.bufnr, item.lnum):sub(item.col)
  end, entry)
  assert(vim.startswith(found, code), ("%q points at %q"):format(text, found))
end

--- Opens a file, and puts the cursor on the first match of a pattern.
---@param file string
---@param pattern? string
function M.edit(file, pattern)
  M.run(function(name)
    vim.cmd.buffer(vim.fn.bufadd(name))
    vim.bo.buflisted = true
  end, file)
  local servers = vim.endswith(file, ".go") and 2 or 1
  M.wait_until(([[luaeval('#vim.lsp.get_clients({ bufnr = 0 })') == %d]]):format(servers))
  local line = not pattern
    or M.run(function(wanted)
      vim.fn.cursor(1, 1)
      return vim.fn.search(wanted, "c")
    end, pattern)
  assert(line ~= 0, ("%s has no %s"):format(file, pattern))
end

--- Types a line at the end of a file, after an empty one, and leaves it unsaved.
---@param file string
---@param line string
function M.type_in(file, line)
  M.edit(file)
  M.press("Go<CR>" .. line .. "<Esc>")
  M.wait_until("&modified && mode() ==# 'n'")
end

function M.expect_all_saved()
  M.wait_until("empty(getbufinfo({'bufmodified': 1, 'buflisted': 1}))")
end

function M.save_all()
  M.command("silent wall")
  M.expect_all_saved()
end

---@return integer pid Of the one server.
function M.server_process()
  return M.run(function()
    return vim.iter(vim.api.nvim_get_proc_children(vim.fn.getpid())):find(function(pid)
      return (vim.api.nvim_get_proc(pid) or {}).name == "purlin"
    end)
  end)
end

---@param config table For `vim.lsp.config("purlin", ...)`.
---@param recipe? string A file that installs the plugin.
local function set_up(config, recipe)
  vim.g.notices, vim.g.menu = {}, {}
  vim.notify = function(message)
    if vim.startswith(message, "Purlin: ") then
      vim.g.notices = vim.list_extend(vim.g.notices, { message })
    end
  end
  local show_menu = vim.ui.select
  vim.ui.select = function(items, options, choose)
    vim.g.menu = vim.tbl_map(options.format_item, items)
    show_menu(items, options, choose)
  end
  vim.ui.open = function(address)
    vim.g.opened = address
  end
  vim.o.columns, vim.o.lines = 140, 50
  if recipe then
    -- `vim.pack` asks before it installs.
    vim.api.nvim_input("y")
    vim.cmd.source(recipe)
  else
    vim.opt.runtimepath:append(vim.env.PURLIN_PLUGIN)
    vim.cmd.runtime("plugin/purlin.lua")
  end
  vim.lsp.config("purlin", vim.tbl_extend("keep", config, { cmd = { vim.env.PURLIN_BINARY, "lsp" } }))
  vim.lsp.config("gopls", { cmd = { "gopls" }, filetypes = { "go" }, root_dir = vim.fn.getcwd() })
  vim.lsp.enable("gopls")
end

---@param config? table
---@param recipe? string
function M.start(config, recipe)
  channel = vim.fn.jobstart({ vim.v.progpath, "--clean", "-n", "--embed", "--headless" }, { rpc = true })
  M.run(set_up, config or {}, recipe or false)
end

return M
