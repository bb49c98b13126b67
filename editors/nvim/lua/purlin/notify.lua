-- Messages outside the chat.

local text = require("purlin.text")

local M = {}

local LATE_MS = 500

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

--- Says that an answer is on its way, once it is late.
---@return fun() stop
function M.waiting()
  local is_over, is_shown = false, false
  vim.defer_fn(function()
    is_shown = not is_over and vim.fn.mode(true) == "n"
    if is_shown then
      vim.api.nvim_echo({ { "Purlin: working…" } }, false, {})
    end
  end, LATE_MS)
  return function()
    is_over = true
    if is_shown then
      vim.api.nvim_echo({}, false, {})
    end
  end
end

return M
