-- Answers `purlin/ask`: the questions on the way to a model.

local log = require("vim.lsp.log")
local panel = require("purlin.question.panel")
local pickers = require("purlin.pickers")
local questions = require("purlin.question")
local text = require("purlin.text")
local transcript = require("purlin.chat.transcript")

local M = {}

--- Neovim's LSP log has every message at its lower levels. The reply is sent before `send` returns.
---@param send fun()
local function off_the_record(send)
  local level = log.get_level()
  log.set_level(vim.log.levels.OFF)
  local is_sent, reason = pcall(send)
  log.set_level(level)
  assert(is_sent, reason)
end

--- Never through `vim.ui.input`, which shows what is typed and keeps it in the history.
---@param question purlin.Question
---@param url? string
local function ask_for_key(question, url)
  if url and url:find("^https://") then
    vim.ui.open(url)
  end
  if vim.fn.reg_recording() ~= "" then
    vim.cmd("normal! q")
  end
  questions.prompt(question, function(answer)
    local is_typed, key = pcall(vim.fn.inputsecret, text.line(question.title) .. " (hidden): ")
    off_the_record(function()
      answer(is_typed and key:find("%S") and vim.trim(key) or nil)
    end)
  end)
end

--- In a terminal, since an installer may ask for a password.
---@param question purlin.Question
---@param command string
local function run_in_terminal(question, command)
  question.close()
  vim.cmd("botright 12new")
  -- Without `pipefail`, a download that fails is an empty script that succeeds.
  local arguments = vim.fn.has("win32") == 1 and command or { "bash", "-o", "pipefail", "-c", command }
  local job = vim.fn.jobstart(arguments, {
    term = true,
    on_exit = function(_, code)
      questions.answer(question, code == 0 and "yes" or nil)
    end,
  })
  question.close = function()
    vim.fn.jobstop(job)
  end
  vim.cmd.startinsert()
end

---@param question purlin.Question
---@param is_unasked boolean
---@param command? string Run on a yes.
local function confirm(question, is_unasked, command)
  local function agree()
    if command then
      return run_in_terminal(question, command)
    end
    questions.answer(question, "yes")
  end
  local function decline()
    questions.answer(question, nil)
  end
  panel.open(question, is_unasked, function()
    return vim.list_extend(panel.rows(question.title .. "?"), panel.command_rows(command))
  end, {
    { key = "gy", does = "yes", hint = command and "gy run it" or "gy yes", is_answer = true, action = agree },
    { key = "gn", does = "no", hint = "gn no", is_answer = true, action = decline },
  })
end

---@param project purlin.Project
---@param ask purlin.Ask
---@return { answer: string|vim.NIL }
function M.handle(project, ask)
  local openers = {
    model = ask.list and questions.selection(ask.list.models, pickers.describe_model),
    choice = ask.options and questions.selection(ask.options, tostring),
    key = function(question)
      ask_for_key(question, ask.url)
    end,
    confirm = confirm,
    command = function(question, is_unasked)
      confirm(question, is_unasked, ask.command)
    end,
  }
  if not openers[ask.kind] then
    return { answer = vim.NIL }
  end
  transcript.of(project):add(ask.title, "PurlinWarning", "? ")
  if ask.url then
    transcript.of(project):add("Keys are made at " .. ask.url, "PurlinFaint", "  ")
  end
  local answer = questions.await(project, ask, openers[ask.kind])
  return { answer = type(answer) == "table" and answer.spec or answer or vim.NIL }
end

return M
