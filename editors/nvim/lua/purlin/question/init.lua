-- The questions that wait for the user. One opens by itself only if the user has not touched a key since they last
-- turned to Purlin, and is in Normal mode. Otherwise it is announced, and waits to be opened.

local notify = require("purlin.notify")
local projects = require("purlin.project")
local status = require("purlin.status")

local M = {}

---@class purlin.Question
---@field title string
---@field run_id? string The task that it ends with.
---@field open fun(question: purlin.Question, is_unasked: boolean)
---@field on_answer fun(answer: any) Called once, with nothing if the question is withdrawn.
---@field close? fun() Set while it is on screen.
---@field project? purlin.Project Set while it waits.

local namespace = vim.api.nvim_create_namespace("purlin.question")
local is_awaited = false

--- The user has just asked for something, and waits for it until their next key.
function M.expect()
  is_awaited = true
  vim.on_key(function(_, typed)
    if typed ~= "" then
      is_awaited = false
      vim.on_key(nil, namespace)
    end
  end, namespace)
end

---@return boolean
local function may_interrupt()
  return is_awaited and vim.fn.mode(true) == "n" and vim.fn.getcmdwintype() == "" and vim.fn.state("mo") == ""
end

---@param project purlin.Project
local function bring_up(project)
  local question = project.questions[1]
  if not question or question.close then
    return
  end
  if may_interrupt() then
    is_awaited = false
    return question:open(true)
  end
  if vim.b.purlin_root == project.root then
    return
  end
  notify.aside("a question waits, :Purlin opens it. " .. question.title, true)
  if vim.fn.mode():find("^[iR]") then
    -- "-- INSERT --" takes the place of the message at once.
    vim.api.nvim_create_autocmd("InsertLeave", {
      group = vim.api.nvim_create_augroup("purlin.question", {}),
      once = true,
      callback = vim.schedule_wrap(function()
        bring_up(project)
      end),
    })
  end
end

---@param question purlin.Question
---@param answer any
local function settle(question, answer)
  local project = question.project
  if not project then
    return
  end
  question.project = nil
  project.questions = vim.tbl_filter(function(other)
    return other ~= question
  end, project.questions)
  if question.close then
    question.close()
  end
  status.changed(project)
  question.on_answer(answer)
  vim.schedule(function()
    bring_up(project)
  end)
end

--- A question goes before those that the user has put off. A preview or a list takes the place of the last one.
---@param project purlin.Project
---@param question purlin.Question
function M.put(project, question)
  for _, earlier in ipairs(project.questions) do
    if not question.run_id and not earlier.run_id then
      settle(earlier, nil)
    end
  end
  local is_first_open = project.questions[1] and project.questions[1].close
  question.project = project
  table.insert(project.questions, is_first_open and 2 or 1, question)
  status.changed(project)
  vim.schedule(function()
    bring_up(project)
  end)
end

--- Does nothing to a question that has been withdrawn.
---@param question purlin.Question
---@param answer any
function M.answer(question, answer)
  M.expect()
  settle(question, answer)
end

--- Puts a request of the server's to the user. Neovim runs its handler in a coroutine, which waits here.
---@param project purlin.Project
---@param request { title: string, runId?: string }
---@param open fun(question: purlin.Question, is_unasked: boolean)
---@return any answer
function M.await(project, request, open)
  local handler = coroutine.running()
  M.put(project, {
    title = request.title,
    run_id = request.runId or "",
    open = open,
    on_answer = function(answer)
      assert(coroutine.resume(handler, answer))
    end,
  })
  return coroutine.yield()
end

--- Opens the next question, of this project if it has one.
---@param project purlin.Project
---@return boolean is_found
function M.open_next(project)
  local question = project.questions[1]
  for _, other in pairs(projects.all) do
    question = question or other.questions[1]
  end
  if question then
    vim.cmd.stopinsert()
    -- Insert mode ends only once the key that led here is dealt with.
    vim.schedule(function()
      if question.project then
        if question.close then
          question.close()
        end
        question:open(false)
      end
    end)
  end
  return question ~= nil
end

--- Closes the questions of a task that has ended, or without `run_id` all that the server has asked.
---@param project purlin.Project
---@param run_id? string
function M.withdraw(project, run_id)
  for _, question in ipairs(project.questions) do
    if question.run_id and question.run_id == (run_id or question.run_id) then
      settle(question, nil)
    end
  end
end

--- Runs a prompt of Neovim's for a question. If it holds the command line when the question ends, it is dismissed.
---@param question purlin.Question
---@param prompt fun(answer: fun(value: any))
function M.prompt(question, prompt)
  local is_blocking = true
  question.close = function()
    if is_blocking then
      vim.api.nvim_input("<Esc>")
    end
  end
  prompt(function(value)
    is_blocking = false
    M.answer(question, value)
  end)
  is_blocking = false
end

--- A question that is a choice from a list.
---@generic T
---@param items T[]
---@param describe fun(item: T): string
---@return fun(question: purlin.Question)
function M.selection(items, describe)
  local line = require("purlin.text").line
  return function(question)
    M.prompt(question, function(answer)
      local options = {
        prompt = line(question.title),
        kind = "purlin",
        format_item = function(item)
          return line(describe(item))
        end,
      }
      vim.ui.select(items, options, answer)
    end)
  end
end

return M
