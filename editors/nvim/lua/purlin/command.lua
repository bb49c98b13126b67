-- The `:Purlin` command.

local graph = require("purlin.graph")
local server = require("purlin.server")
local task = require("purlin.task")

local M = {}

---@param client vim.lsp.Client
---@return lsp.TextDocumentPositionParams
local function cursor(client)
  return vim.lsp.util.make_position_params(0, client.offset_encoding)
end

---@type table<string, fun(client: vim.lsp.Client, argument?: string)>
local subcommands = {
  rename = function(client, new_name)
    graph.rename(client, cursor(client), new_name)
  end,
  impact = function(client, symbol)
    graph.impact(client, symbol and { symbol = symbol } or cursor(client))
  end,
  run = function(client, text)
    if not text then
      return server.notify("say what to do, as in `:Purlin run who calls Parse`.", vim.log.levels.ERROR)
    end
    task.run(client, text)
  end,
  cancel = task.cancel,
}

---@param line string Everything after `:Purlin`.
function M.execute(line)
  local name, argument = vim.trim(line):match("^(%S*)%s*(.*)$")
  if not subcommands[name] then
    local known = table.concat(M.complete("Purlin "), ", ")
    return server.notify(("`%s` is not one of %s."):format(name, known), vim.log.levels.ERROR)
  end
  local client = server.current()
  if client then
    subcommands[name](client, argument ~= "" and argument or nil)
  end
end

---@param line string The whole command line so far.
---@return string[]
function M.complete(line)
  local prefix = line:match("^%s*%S+%s+(%S*)$")
  local names = vim.tbl_filter(function(name)
    return prefix ~= nil and vim.startswith(name, prefix)
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

return M
