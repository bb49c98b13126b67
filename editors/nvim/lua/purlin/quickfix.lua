-- Puts entries in the quickfix list.

local projects = require("purlin.project")
local text = require("purlin.text")

local M = {}

--- Each place with its whole line as `text`, and its column in bytes, in the order given.
---@param project purlin.Project
---@param places purlin.Place[]
---@return vim.quickfix.entry[]
function M.locate(project, places)
  local locations = {}
  for index, place in ipairs(places) do
    local position = { line = place.line - 1, character = place.column - 1 }
    locations[index] = {
      uri = vim.uri_from_fname(projects.absolute(project, place.path)),
      range = { start = position, ["end"] = position },
      index = index,
    }
  end

  -- Neovim's conversion knows unsaved lines, but sorts by file.
  local items = {}
  for _, item in ipairs(vim.lsp.util.locations_to_items(locations, "utf-32")) do
    items[item.user_data.index] = { filename = item.filename, lnum = item.lnum, col = item.col, text = item.text }
  end
  return items
end

---@param project purlin.Project
---@param entries purlin.Entry[]
---@return vim.quickfix.entry[]
function M.items(project, entries)
  local items = M.locate(project, entries)
  for index, item in ipairs(items) do
    item.text, item.type = text.line(entries[index].text), entries[index].type
  end
  return items
end

--- Starts a new list. `:colder` goes back to the user's own.
---@param title string
---@param items vim.quickfix.entry[]
function M.set(title, items)
  vim.fn.setqflist({}, " ", { title = "Purlin: " .. text.line(title), items = items })
end

--- Opens the list's window and leaves the cursor where it was. Does nothing under the hands of a user who is typing.
function M.open()
  if vim.fn.mode(true) ~= "n" or vim.fn.getcmdwintype() ~= "" then
    return
  end
  local window = vim.api.nvim_get_current_win()
  vim.cmd("botright cwindow " .. math.max(3, math.min(10, vim.fn.getqflist({ size = 0 }).size)))
  if vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_set_current_win(window)
  end
end

---@param project purlin.Project
---@param title string
---@param entries purlin.Entry[]
---@param heading? string[] Lines that come first, and lead nowhere.
function M.show(project, title, entries, heading)
  local items = vim.tbl_map(function(line)
    return { text = text.line(line) }
  end, heading or {})
  M.set(title, vim.list_extend(items, M.items(project, entries)))
  M.open()
end

return M
