-- The place to type in the chat, with its history and completion.

local completion = require("purlin.completion")
local questions = require("purlin.question")
local scratch = require("purlin.scratch")
local server = require("purlin.server")

local M = {}

local namespace = vim.api.nvim_create_namespace("purlin.prompt")

local HISTORY_LIMIT_MS = 2000

---@class purlin.Prompt
---@field project purlin.Project
---@field buffer integer
---@field focus? purlin.Focus[] Goes with the next message.
---@field recall? { lines: string[], index: integer } The history, then the draft, while the user goes through them.
local Prompt = {}
Prompt.__index = Prompt

---@return string
function Prompt:text()
  return table.concat(vim.api.nvim_buf_get_lines(self.buffer, 0, -1, true), "\n")
end

---@param content string
function Prompt:set_text(content)
  local lines = vim.split(content, "\n", { plain = true })
  vim.api.nvim_buf_set_lines(self.buffer, 0, -1, true, lines)
  vim.api.nvim_win_set_cursor(0, { #lines, #lines[#lines] })
end

--- Says in the empty prompt what Enter would do.
function Prompt:show_hint()
  vim.api.nvim_buf_clear_namespace(self.buffer, namespace, 0, -1)
  if self:text() ~= "" then
    return
  end
  local hint = { "Type a task, or /help", "PurlinFaint" }
  if #self.project.questions > 0 then
    hint = { "Enter opens the question", "PurlinWarning" }
  elseif self.project.run then
    hint = { "Add a message, or stop with Ctrl-C", "PurlinFaint" }
  end
  vim.api.nvim_buf_set_extmark(self.buffer, namespace, 0, 0, { virt_text = { hint }, virt_text_pos = "overlay" })
end

function Prompt:send()
  local message = vim.trim(self:text())
  if message == "" then
    return questions.open_next(self.project)
  end
  local task = { task = message, focus = self.focus }
  self.focus, self.recall = nil, nil
  self:set_text("")
  require("purlin.task").submit(self.project, task)
end

--- Moves a line up or down, and past the first or the last one through the history.
---@param direction 1|-1
function Prompt:step(direction)
  local line = vim.fn.line(".") + direction
  if vim.fn.pumvisible() == 1 or (line >= 1 and line <= vim.fn.line("$")) then
    return vim.api.nvim_feedkeys(vim.keycode(direction == 1 and "<Down>" or "<Up>"), "in", false)
  end
  if not self.recall then
    local known = server.result(self.project, "purlin/commands", {}, HISTORY_LIMIT_MS)
    local lines = known and known.history or {}
    self.recall = { lines = lines, index = #lines + 1 }
  end
  local recall = self.recall
  recall.lines[recall.index] = self:text()
  if recall.lines[recall.index + direction] then
    recall.index = recall.index + direction
    self:set_text(recall.lines[recall.index])
  end
end

function Prompt:complete()
  if vim.fn.pumvisible() == 1 then
    return vim.api.nvim_feedkeys(vim.keycode("<C-n>"), "in", false)
  end
  local typed = vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1)
  vim.fn.complete(#typed - #typed:match("%S*$") + 1, completion.of_task(self.project, typed))
end

--- Ctrl-C stops a task. In a message that is being typed, it leaves Insert mode as ever.
function Prompt:interrupt()
  if self.project.run and (vim.fn.mode() == "n" or self:text() == "") then
    return require("purlin.task").cancel(self.project)
  end
  vim.cmd.stopinsert()
end

---@param project purlin.Project
---@return purlin.Prompt
function M.of(project)
  if project.prompt and vim.api.nvim_buf_is_loaded(project.prompt.buffer) then
    return project.prompt
  end
  local buffer = scratch.buffer(project, "purlin-prompt")
  local prompt = setmetatable({ project = project, buffer = buffer }, Prompt)
  project.prompt = prompt

  local function map(modes, key, description, method, argument)
    scratch.map(buffer, modes, key, description, function()
      method(prompt, argument)
    end)
  end
  map({ "n", "i" }, "<CR>", "send, or open the question", Prompt.send)
  map({ "n", "i" }, "<C-c>", "stop the task", Prompt.interrupt)
  map({ "n", "i" }, "<Up>", "earlier message", Prompt.step, -1)
  map({ "n", "i" }, "<Down>", "later message", Prompt.step, 1)
  map("i", "<Tab>", "complete", Prompt.complete)
  vim.keymap.set("i", "<S-CR>", "<C-j>", { buffer = buffer, desc = "Purlin: new line" })
  return prompt
end

return M
