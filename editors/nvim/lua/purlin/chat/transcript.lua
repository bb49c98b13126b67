-- The buffer that holds a conversation. It only grows at its end.

local markdown = require("purlin.chat.markdown")
local scratch = require("purlin.scratch")
local text = require("purlin.text")

local M = {}

local namespace = vim.api.nvim_create_namespace("purlin.transcript")

---@class purlin.Transcript
---@field buffer integer
---@field is_empty boolean
---@field stream? { kind: "text"|"reasoning", line: string, fence?: purlin.Fence } What is still arriving.
local Transcript = {}
Transcript.__index = Transcript

---@param project purlin.Project
---@return purlin.Transcript
function M.of(project)
  if not (project.transcript and vim.api.nvim_buf_is_loaded(project.transcript.buffer)) then
    local buffer = scratch.buffer(project, "purlin-chat")
    vim.bo[buffer].modifiable = false
    project.transcript = setmetatable({ buffer = buffer, is_empty = true }, Transcript)
  end
  return project.transcript
end

--- Scrolls the windows that show it to its end.
---@param windows? integer[]
function Transcript:follow(windows)
  local last = vim.api.nvim_buf_line_count(self.buffer)
  for _, window in ipairs(windows or vim.fn.win_findbuf(self.buffer)) do
    vim.api.nvim_win_set_cursor(window, { last, #vim.fn.getbufoneline(self.buffer, last) })
  end
end

--- A window whose cursor has left the last line stays where the user is reading.
---@param lines string[]
---@param replaces_last boolean
---@return integer first_row From 0.
function Transcript:write(lines, replaces_last)
  local count = vim.api.nvim_buf_line_count(self.buffer)
  local at_end = vim.tbl_filter(function(window)
    return vim.api.nvim_win_get_cursor(window)[1] == count
  end, vim.fn.win_findbuf(self.buffer))
  local first = (replaces_last or self.is_empty) and count - 1 or count
  vim.api.nvim_buf_clear_namespace(self.buffer, namespace, first, -1)
  scratch.set_lines(self.buffer, first, -1, lines)
  self.is_empty = false
  self:follow(at_end)
  return first
end

---@param row integer
---@param first integer
---@param last integer
---@param group string
function Transcript:colour(row, first, last, group)
  vim.api.nvim_buf_set_extmark(self.buffer, namespace, row, first, { end_col = last, hl_group = group })
end

--- Leaves one empty line before what comes next.
function Transcript:part()
  self.stream = nil
  if vim.fn.getbufoneline(self.buffer, "$") ~= "" then
    self:write({ "" }, false)
  end
end

--- Adds whole lines.
---@param content string
---@param group? string
---@param prefix? string Before the first line. The others are indented as far.
function Transcript:add(content, group, prefix)
  if self.stream then
    self:part()
  end
  local lines, indent = text.lines(content), (" "):rep(vim.api.nvim_strwidth(prefix or ""))
  for index, line in ipairs(lines) do
    lines[index] = (index == 1 and prefix or indent) .. line
  end
  local first = self:write(lines, false)
  for index, line in ipairs(group and lines or {}) do
    self:colour(first + index - 1, 0, #line, group)
  end
end

--- Adds the next piece of what the model says or thinks.
---@param kind "text"|"reasoning"
---@param piece string
function Transcript:continue(kind, piece)
  local is_begun = self.stream ~= nil and self.stream.kind == kind
  if not is_begun then
    piece = piece:gsub("^[\r\n]+", "")
    if piece == "" then
      return
    end
    self:part()
    self.stream = { kind = kind, line = "" }
  end
  local stream = self.stream --[[@as table]]
  local arrived = stream.line .. piece
  stream.line = arrived:match("^.*\n(.*)") or arrived
  -- A carriage return at the end may be the first half of a line break.
  local lines = vim.split(text.plain((arrived:gsub("\r$", ""))), "\n", { plain = true })
  local first = self:write(lines, is_begun)
  for index, line in ipairs(lines) do
    local row = first + index - 1
    local spans = kind == "reasoning" and { { 0, #line, "PurlinFaint" } } or markdown.spans(line, stream.fence)
    for _, span in ipairs(spans) do
      self:colour(row, unpack(span))
    end
    if kind == "text" then
      -- The last line may yet grow, but a reply often ends with the line that closes its code.
      local fence = markdown.fence_after(self.buffer, row + 1, line, stream.fence)
      if index < #lines then
        stream.fence = fence
      end
    end
  end
end

function Transcript:clear()
  scratch.set_lines(self.buffer, 0, -1, {})
  vim.api.nvim_buf_clear_namespace(self.buffer, namespace, 0, -1)
  require("purlin.highlight").forget_code(self.buffer)
  self.is_empty, self.stream = true, nil
end

return M
