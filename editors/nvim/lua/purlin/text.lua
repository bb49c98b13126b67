-- Makes the server's strings fit to show. Whatever a model or a file says must stay text.

local M = {}

--- U+2400, after which Unicode has a picture of each control character.
local CONTROL_PICTURES = 0x2400

--- Keeps line feeds and tabs, and turns the other control characters into their pictures.
---@param text string
---@return string
function M.plain(text)
  return (
    text:gsub("\r\n", "\n"):gsub("[%z\1-\8\11-\31]", function(control)
      return vim.fn.nr2char(CONTROL_PICTURES + control:byte())
    end)
  )
end

---@param text string
---@return string[]
function M.lines(text)
  return vim.split((M.plain(text):gsub("\n$", "")), "\n", { plain = true })
end

--- One line, of at most `width` cells.
---@param text string
---@param width? integer
---@return string
function M.line(text, width)
  local line = M.plain(text):gsub("%s*[\n\t]%s*", " ")
  if not width or vim.api.nvim_strwidth(line) <= width then
    return line
  end
  line = vim.fn.strcharpart(line, 0, width - 1)
  while line ~= "" and vim.api.nvim_strwidth(line) >= width do
    line = vim.fn.strcharpart(line, 0, vim.fn.strchars(line) - 1)
  end
  return line .. "…"
end

--- For a window bar, which would evaluate what follows a `%`.
---@param text string
---@return string
function M.for_bar(text)
  return (M.line(text):gsub("%%", "%%%%"))
end

---@param number integer
---@param noun string
---@return string
function M.count(number, noun)
  return ("%d %s%s"):format(number, noun, number == 1 and "" or "s")
end

return M
