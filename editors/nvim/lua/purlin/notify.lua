-- Messages outside the chat.

local text = require("purlin.text")

local M = {}

---@param message string
function M.info(message)
  vim.notify("Purlin: " .. text.plain(message), vim.log.levels.INFO)
end

---@param message string
function M.error(message)
  vim.notify("Purlin: " .. text.plain(message), vim.log.levels.ERROR)
end

--- Cut to one line, since a longer message, or an error, could stop the user's typing at "Press ENTER".
---@param message string
---@param is_warning? boolean
function M.aside(message, is_warning)
  local level = is_warning and vim.log.levels.WARN or vim.log.levels.INFO
  vim.notify(text.line("Purlin: " .. message, math.max(vim.v.echospace, 20)), level)
end

return M
