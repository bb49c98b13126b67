-- A project's tasks: one conversation, and one task at a time.

local buffers = require("purlin.buffers")
local narration = require("purlin.chat.narration")
local notify = require("purlin.notify")
local projects = require("purlin.project")
local questions = require("purlin.question")
local server = require("purlin.server")
local status = require("purlin.status")
local transcript = require("purlin.chat.transcript")
local undo = require("purlin.undo")
local window = require("purlin.chat.window")

local M = {}

---@class purlin.Task The parameters of `purlin/run`.
---@field task string
---@field focus? purlin.Focus[]

---@class purlin.Run
---@field activity string
---@field queued purlin.Task[] Messages that its model has not read yet.
---@field id? string Known once the server has answered.
---@field client? vim.lsp.Client
---@field uses_model? boolean
---@field is_cancelled? boolean

--- Drops the tasks that wait, and says so.
---@param project purlin.Project
local function drop_backlog(project)
  for _, task in ipairs(project.backlog) do
    transcript.of(project):add("Not sent: " .. task.task, "PurlinWarning")
  end
  project.backlog = {}
end

--- Ends a task that the server will say no more about.
---@param project purlin.Project
---@param message string
local function abandon(project, message)
  project.backlog = vim.list_extend(project.run and project.run.queued or {}, project.backlog)
  project.run = nil
  transcript.of(project):add(message, "PurlinError", "✗ ")
  drop_backlog(project)
  status.changed(project)
  if not window.is_shown(project) then
    notify.aside(message, true)
  end
end

---@param project purlin.Project
---@param task purlin.Task
local function start(project, task)
  ---@type purlin.Run
  local run = { activity = "working", queued = {} }
  project.run = run
  narration.task(project, task)
  status.changed(project)
  local params = vim.tbl_extend("force", task, { sessionId = project.session })
  run.client = server.request(project, "purlin/run", params, function(started)
    run.id, project.session = started.runId, started.sessionId
    if run.is_cancelled then
      M.cancel(project)
    end
  end, function(failure)
    abandon(project, failure.message)
  end)
end

---@param project purlin.Project
---@param task purlin.Task
local function start_when_free(project, task)
  if not project.run then
    return start(project, task)
  end
  table.insert(project.backlog, task)
  status.changed(project)
end

--- Starts a task. During another, plain words go to its model, and anything else waits its turn.
---@param project purlin.Project
---@param task purlin.Task
function M.submit(project, task)
  window.show(project)
  questions.expect()
  local run = project.run
  if run and run.client and run.client:is_stopped() then
    M.on_server_exit(run.client.id)
  end
  if not (project.run and run.id and run.uses_model) or task.focus or vim.startswith(task.task, "/") then
    return start_when_free(project, task)
  end
  table.insert(run.queued, task)
  status.changed(project)
  server.request(project, "purlin/queue", { runId = run.id, text = task.task }, function() end, function()
    run.queued = vim.tbl_filter(function(other)
      return other ~= task
    end, run.queued)
    start_when_free(project, task)
  end)
end

---@param project purlin.Project
function M.cancel(project)
  local run = project.run
  if not run then
    return notify.info("no task is running.")
  end
  run.is_cancelled, run.activity = true, "stopping"
  drop_backlog(project)
  status.changed(project)
  if run.id then
    run.client:notify("purlin/cancel", { runId = run.id })
  end
end

--- Stops the task of this project, or if it has none those of the others.
---@param project purlin.Project
function M.cancel_any(project)
  local busy = vim.tbl_filter(function(other)
    return other.run ~= nil
  end, projects.all)
  vim.tbl_map(M.cancel, (project.run or #busy == 0) and { project } or busy)
end

---@param project purlin.Project
---@param event purlin.Event
local function finish(project, event)
  local is_another_conversation = project.session ~= event.sessionId
  questions.withdraw(project, event.runId)
  buffers.drop_deleted(project, event.changedFiles)
  buffers.follow_disk(project)
  if #event.changedFiles > 0 then
    undo.forget(project)
  end
  project.session = event.sessionId
  project.cost = project.cost + (event.usage.costUsd or 0)
  narration.ending(project, event)
  if project.run and project.run.id == event.runId then
    project.run = nil
  end

  if event.ok and event.command == "exit" then
    window.close(project)
  elseif is_another_conversation and (event.command == "clear" or event.command == "resume") then
    narration.start_over(project, event)
  elseif event.command == "model" then
    project.model = nil
  end
  if not project.run and #project.backlog > 0 then
    start(project, table.remove(project.backlog, 1))
  end
end

--- Handles `purlin/event`.
---@param project purlin.Project
---@param event purlin.Event
function M.on_event(project, event)
  local run = project.run or {}
  local before = run.activity
  if event.kind == "finished" then
    finish(project, event)
  else
    narration.event(project, event)
  end

  if event.kind == "started" then
    run.uses_model, project.model = event.model ~= nil, event.model or project.model
  elseif event.kind == "heard" then
    table.remove(run.queued or {}, 1)
  elseif event.kind == "filesChanged" or event.kind == "commandFinished" then
    buffers.drop_deleted(project, event.paths or {})
    buffers.follow_disk(project)
  end
  run.activity = not run.is_cancelled and narration.activity(event) or before
  if run.activity ~= before or vim.list_contains({ "started", "heard", "finished" }, event.kind) then
    status.changed(project)
  end
end

--- The conversation is stored, so the next task can go on with it in a new server.
---@param client_id integer
function M.on_server_exit(client_id)
  for _, project in pairs(projects.all) do
    if project.run and project.run.client and project.run.client.id == client_id then
      questions.withdraw(project)
      buffers.follow_disk(project)
      abandon(project, "The server stopped, and the task with it. Your next message goes on with the conversation.")
    end
  end
end

return M
