-- The floating window in which a question is read and answered.

local highlight = require("purlin.highlight")
local scratch = require("purlin.scratch")
local text = require("purlin.text")

local M = {}

local namespace = vim.api.nvim_create_namespace("purlin.panel")

local WIDTH = { least = 76, most = 140 }
--- A panel that opens by itself takes no answer for this long, so that a key already on its way cannot give one.
local GRACE_MS = 500

---@class purlin.Row
---@field text string
---@field group? string Colours the text.
---@field line_group? string Colours the whole line.
---@field gutter? [string, string] Stands before the text, with its group.
---@field spans? [integer, integer, string][] Bytes that stand out, and their group.
---@field filetype? string
---@field item? any What the row is about.
---@field is_stop? boolean The cursor stops here on its way through the panel.

---@class purlin.Key
---@field key string
---@field does string
---@field hint? string Listed on the border.
---@field is_answer? boolean
---@field action fun(panel: purlin.Panel)

---@class purlin.Panel
---@field buffer integer
---@field window integer
---@field render fun(): purlin.Row[]
---@field rows purlin.Row[]
local Panel = {}
Panel.__index = Panel

---@param buffer integer
---@param index integer From 0.
---@param row purlin.Row
local function decorate(buffer, index, row)
  vim.api.nvim_buf_set_extmark(buffer, namespace, index, 0, {
    end_col = #row.text,
    hl_group = row.group,
    virt_text = row.gutter and { row.gutter },
    virt_text_pos = row.gutter and "inline",
  })
  if row.line_group then
    local options = { end_row = index + 1, hl_group = row.line_group, hl_eol = true, priority = 10, strict = false }
    vim.api.nvim_buf_set_extmark(buffer, namespace, index, 0, options)
  end
  for _, span in ipairs(row.spans or {}) do
    local options = { end_col = span[2], hl_group = span[3], priority = 5000, strict = false }
    vim.api.nvim_buf_set_extmark(buffer, namespace, index, span[1], options)
  end
end

function Panel:colour_code()
  local first = 1
  highlight.forget_code(self.buffer)
  for index, row in ipairs(self.rows) do
    if row.filetype ~= (self.rows[index + 1] or {}).filetype then
      highlight.code(self.buffer, row.filetype, first, index)
      first = index + 1
    end
  end
end

function Panel:fit()
  local width = WIDTH.least
  for _, row in ipairs(self.rows) do
    width = math.max(width, vim.api.nvim_strwidth((row.text:gsub("\t", "    "))) + (row.gutter and 9 or 1))
  end
  width = math.max(math.min(width, vim.o.columns - 4, WIDTH.most), 1)
  vim.api.nvim_win_set_width(self.window, width)
  local height = math.max(math.min(vim.api.nvim_win_text_height(self.window, {}).all, vim.o.lines - 6), 1)
  vim.api.nvim_win_set_config(self.window, {
    relative = "editor",
    height = height,
    row = math.floor((vim.o.lines - height) / 2) - 2,
    col = math.floor((vim.o.columns - width) / 2) - 1,
  })
end

function Panel:redraw()
  if not vim.api.nvim_win_is_valid(self.window) then
    return
  end
  local before = #self.rows
  self.rows = self.render()
  local lines = vim.tbl_map(function(row)
    return row.text
  end, self.rows)
  vim.api.nvim_buf_clear_namespace(self.buffer, namespace, 0, -1)
  scratch.set_lines(self.buffer, 0, -1, lines)
  for index, row in ipairs(self.rows) do
    decorate(self.buffer, index - 1, row)
  end
  if before ~= #self.rows then
    self:colour_code()
  end
  self:fit()
end

--- What the row under the cursor is about.
---@return any?
function Panel:item()
  return self.rows[vim.api.nvim_win_get_cursor(self.window)[1]].item
end

--- Moves the cursor to the next or the previous stop, if there is one.
---@param direction 1|-1
---@param from? integer
function Panel:move(direction, from)
  from = from or vim.api.nvim_win_get_cursor(self.window)[1]
  for line = from + direction, direction == 1 and #self.rows or 1, direction do
    if self.rows[line].is_stop then
      vim.api.nvim_win_set_cursor(self.window, { line, 0 })
      -- What follows a stop is what there is to read.
      local last_top = math.max(#self.rows - vim.api.nvim_win_get_height(self.window) + 1, 1)
      return vim.fn.winrestview({ topline = math.min(math.max(line - 4, 1), last_top) })
    end
  end
end

function Panel:close()
  if vim.api.nvim_win_is_valid(self.window) then
    pcall(vim.api.nvim_win_close, self.window, true)
  end
end

---@param keys purlin.Key[]
---@return [string, string][]
local function footer(keys)
  local chunks = {}
  for _, key in ipairs(keys) do
    if key.hint then
      local shown, meaning = key.hint:match("^(%S+) (.*)$")
      vim.list_extend(chunks, { { " " .. shown, "PurlinKey" }, { " " .. meaning .. " ", "FloatFooter" } })
    end
  end
  return chunks
end

---@param direction 1|-1
---@return fun(panel: purlin.Panel)
local function mover(direction)
  return function(panel)
    panel:move(direction)
  end
end

---@type purlin.Key[]
local COMMON_KEYS = {
  { key = "]c", does = "next", action = mover(1) },
  { key = "[c", does = "previous", action = mover(-1) },
  { key = "<Tab>", does = "next", action = mover(1) },
  { key = "<S-Tab>", does = "previous", action = mover(-1) },
  { key = "q", does = "answer later", hint = "q later", action = Panel.close },
  { key = "<Esc>", does = "answer later", action = Panel.close },
}

--- Shows a question. Closing the window leaves it waiting.
---@param question purlin.Question
---@param is_unasked boolean
---@param render fun(): purlin.Row[]
---@param keys purlin.Key[]
function M.open(question, is_unasked, render, keys)
  local buffer = scratch.buffer(question.project, "purlin-review")
  vim.bo[buffer].bufhidden = "wipe"
  local title = (" %s "):format(text.line(question.title, math.min(vim.o.columns - 4, WIDTH.least) - 4))
  local config = { relative = "editor", row = 0, col = 0, width = 1, height = 1, border = "rounded", title = title }
  local window = scratch.window(buffer, true, config)
  local panel = setmetatable({ buffer = buffer, window = window, render = render, rows = {} }, Panel)
  panel:redraw()
  panel:move(1, 0)

  question.close = function()
    panel:close()
  end
  local resizing = vim.api.nvim_create_autocmd("VimResized", {
    callback = function()
      panel:fit()
    end,
  })
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buffer,
    callback = function()
      question.close = nil
      vim.api.nvim_del_autocmd(resizing)
    end,
  })

  local takes_answers = false
  keys = vim.list_extend(vim.list_slice(keys), COMMON_KEYS)
  for _, key in ipairs(keys) do
    scratch.map(buffer, "n", key.key, key.does, function()
      if takes_answers or not key.is_answer then
        key.action(panel)
      end
    end)
  end
  local function arm()
    takes_answers = true
    if vim.api.nvim_win_is_valid(window) then
      vim.api.nvim_win_set_config(window, { footer = footer(keys) })
    end
  end
  if is_unasked then
    vim.defer_fn(arm, GRACE_MS)
  else
    arm()
  end
end

---@param command? string
---@return purlin.Row[]
function M.command_rows(command)
  return M.rows(command, { filetype = "sh", gutter = { " $ ", "PurlinFaint" } })
end

--- Rows for text of any number of lines.
---@param content? string
---@param style? table The other fields of each row.
---@return purlin.Row[]
function M.rows(content, style)
  return vim.tbl_map(function(line)
    return vim.tbl_extend("force", style or {}, { text = line })
  end, content and text.lines(content) or {})
end

return M
