-- Sets Neovim up as the manual says, with gopls beside Purlin, and stands in for the user at its prompts.

local M = {}

--- Turns a hang into a failure. A cold gopls on a slow machine stays well below it.
local PATIENCE_MS = 300000

--- What the plugin has told the user, oldest first.
---@type string[]
local notices = {}

---@param what string
---@param condition fun(): boolean
function M.wait_for(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 20), ("never saw %s; notices: %s"):format(what, vim.inspect(notices)))
end

--- Waits for the plugin's next notice, which must contain `expected`.
---@param expected string
function M.expect_notice(expected)
  M.wait_for("a notice", function()
    return #notices > 0
  end)
  local notice = table.remove(notices, 1)
  assert(notice:find(expected, 1, true), notice)
end

---@param file string
function M.edit(file)
  vim.cmd.edit(file)
  M.wait_for("both servers on " .. file, function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == 2
  end)
end

function M.start()
  vim.notify = function(message)
    if vim.startswith(message, "Purlin: ") then
      table.insert(notices, message)
    end
  end
  vim.opt.runtimepath:append(vim.env.PURLIN_PLUGIN)
  vim.cmd.runtime("plugin/purlin.lua")
  vim.cmd.filetype("on")
  vim.lsp.config("purlin", { cmd = { vim.env.PURLIN_BINARY, "lsp" } })
  vim.lsp.config("gopls", { cmd = { "gopls" }, filetypes = { "go" }, root_dir = vim.fn.getcwd() })
  vim.lsp.enable("gopls")
end

--- Adds lines to logger.go and leaves them unsaved.
---@param line string
function M.type_in_logger(line)
  M.edit("logger.go")
  vim.fn.append("$", { "", line })
end

function M.type_a_call()
  M.type_in_logger('func typed(w ResponseWriter) (string, int) { return "é😀", w.Status() }')
end

function M.go_to_the_interface_method()
  M.edit("response_writer.go")
  assert(vim.fn.search([[^\t\zsStatus() int]]) > 0, "the interface has no Status")
end

--- Opens the code action menu and picks an entry. The menu must hold entries of gopls too.
---@param title string
---@param typed? string The answer to the prompt that follows.
function M.choose_action(title, typed)
  vim.ui.input = function(options, confirm)
    assert(options.default == "Status", options.default)
    confirm(typed)
  end
  local menu
  vim.ui.select = function(entries, _, choose)
    menu = { entries = entries, choose = choose }
  end
  vim.lsp.buf.code_action()
  M.wait_for("the code action menu", function()
    return menu ~= nil
  end)
  local has_gopls_entry = vim.iter(menu.entries):any(function(entry)
    return vim.lsp.get_client_by_id(entry.ctx.client_id).name == "gopls"
  end)
  assert(has_gopls_entry, "the menu has no entry from gopls")
  menu.choose(assert(vim.iter(menu.entries):find(function(entry)
    return entry.action.title == title
  end)))
end

return M
