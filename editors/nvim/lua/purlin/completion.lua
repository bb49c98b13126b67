-- What the last word of a line may become. The server knows; each function here asks it and waits briefly.

local server = require("purlin.server")

local M = {}

local LIMIT_MS = 3000

---@param project purlin.Project
---@param line string A slash command as far as it is typed.
---@return string[]
function M.of_slash_command(project, line)
  local completions = server.result(project, "purlin/complete", { line = line }, LIMIT_MS)
  local word_start = #line - #line:match("%S*$") + 1
  return vim.tbl_map(function(whole)
    return whole:sub(word_start)
  end, completions and completions.lines or {})
end

---@param project purlin.Project
---@param word string
---@return string[]
function M.of_symbol(project, word)
  -- `Type.` names no symbol yet, but its members are found by the name of their type.
  local query = word:gsub("%.$", "")
  local found = query ~= "" and server.result(project, "purlin/symbols", { query = query }, LIMIT_MS)
  local names, is_listed = {}, {}
  for _, symbol in ipairs(found and found.symbols or {}) do
    if not is_listed[symbol.name] and symbol.name:lower():find(word:lower(), 1, true) then
      is_listed[symbol.name] = true
      table.insert(names, symbol.name)
    end
  end
  return names
end

---@param project purlin.Project
---@param line string
---@return string[]
function M.of_task(project, line)
  if vim.startswith(line, "/") then
    return M.of_slash_command(project, line)
  end
  return M.of_symbol(project, line:match("%S*$"))
end

return M
