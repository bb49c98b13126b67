-- Turns the server's reports into quickfix lists.

local M = {}

---@class purlin.Entry: purlin.Place
---@field text string
---@field type? "E"|"W"

---@param place purlin.Place|purlin.Gap
---@param text string
---@param severity? "E"|"W"
---@return purlin.Entry
local function entry(place, text, severity)
  return { path = place.path, line = place.line or 1, column = place.column or 1, text = text, type = severity }
end

---@param sites purlin.Site[]
---@return purlin.Entry[]
function M.of_sites(sites)
  return vim.tbl_map(function(site)
    if site.verdict == "resolved" then
      return entry(site, ("[%s] %s"):format(site.role, site.text))
    end
    return entry(site, ("[%s: %s] %s"):format(site.verdict, site.explanation or site.cause, site.text), "W")
  end, sites)
end

---@param symbols purlin.Symbol[]
---@param label string
---@return purlin.Entry[]
function M.of_symbols(symbols, label)
  return vim.tbl_map(function(symbol)
    return entry(symbol, ("[%s] %s %s"):format(label, symbol.kind, symbol.name))
  end, symbols)
end

---@param conflicts purlin.Conflict[]
---@return purlin.Entry[]
function M.of_conflicts(conflicts)
  return vim.tbl_map(function(conflict)
    return entry(conflict, conflict.message, "E")
  end, conflicts)
end

---@param gaps purlin.Gap[]
---@return purlin.Entry[]
function M.of_gaps(gaps)
  return vim.tbl_map(function(gap)
    return entry(gap, "[not seen] " .. gap.message, "W")
  end, gaps)
end

--- Opens a new list, in the order given, and leaves the cursor where it was.
---@param client vim.lsp.Client
---@param title string
---@param ... purlin.Entry[]
function M.show(client, title, ...)
  local locations = {}
  for index, place in ipairs(vim.iter({ ... }):flatten():totable()) do
    local is_absolute = vim.fn.isabsolutepath(place.path) == 1
    local position = { line = place.line - 1, character = place.column - 1 }
    locations[index] = {
      uri = vim.uri_from_fname(is_absolute and place.path or vim.fs.joinpath(client.root_dir, place.path)),
      range = { start = position, ["end"] = position },
      index = index,
      entry = place,
    }
  end

  -- Quickfix columns count bytes. Neovim's conversion knows unsaved lines, but sorts by file.
  local items = {}
  for _, item in ipairs(vim.lsp.util.locations_to_items(locations, "utf-32")) do
    local place = item.user_data.entry
    items[item.user_data.index] =
      { filename = item.filename, lnum = item.lnum, col = item.col, text = place.text, type = place.type }
  end
  vim.fn.setqflist({}, " ", { title = "Purlin: " .. title, items = items })

  local window = vim.api.nvim_get_current_win()
  vim.cmd("botright cwindow")
  if vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_set_current_win(window)
  end
end

return M
