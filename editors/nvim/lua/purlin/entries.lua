-- The parts of the server's reports, as entries for a list.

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

--- Why a site is doubtful.
---@param site purlin.Site
---@return string
function M.doubt(site)
  return ("%s: %s"):format(site.verdict, site.explanation or site.cause)
end

---@param sites purlin.Site[]
---@return purlin.Entry[]
function M.of_sites(sites)
  return vim.tbl_map(function(site)
    if site.verdict == "resolved" then
      return entry(site, ("[%s] %s"):format(site.role, site.text))
    end
    return entry(site, ("[%s] %s"):format(M.doubt(site), site.text), "W")
  end, sites)
end

---@param symbols purlin.Symbol[]
---@param label string|fun(symbol: purlin.Symbol): string
---@return purlin.Entry[]
function M.of_symbols(symbols, label)
  return vim.tbl_map(function(symbol)
    return entry(
      symbol,
      ("[%s] %s %s"):format(type(label) == "string" and label or label(symbol), symbol.kind, symbol.name)
    )
  end, symbols)
end

---@param remarks? purlin.Remark[]
---@param severity "E"|"W"
---@return purlin.Entry[]
function M.of_remarks(remarks, severity)
  return vim.tbl_map(function(remark)
    return entry(remark, remark.message, severity)
  end, remarks or {})
end

---@param gaps purlin.Gap[]
---@return purlin.Entry[]
function M.of_gaps(gaps)
  return vim.tbl_map(function(gap)
    return entry(gap, "[not seen] " .. gap.message, "W")
  end, gaps)
end

---@param ... purlin.Entry[]
---@return purlin.Entry[]
function M.join(...)
  return vim.iter({ ... }):flatten():totable()
end

return M
