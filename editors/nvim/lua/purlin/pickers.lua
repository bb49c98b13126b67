-- Lists to choose from: models, conversations and checkpoints. Each choice is a slash command.

local notify = require("purlin.notify")
local questions = require("purlin.question")
local server = require("purlin.server")
local task = require("purlin.task")
local count = require("purlin.text").count

local M = {}

---@class purlin.Picker
---@field title string
---@field method string
---@field field string The list in its result.
---@field describe fun(item: table, report: table): string
---@field command fun(item: table): string

---@param project purlin.Project
---@param picker purlin.Picker
local function pick(project, picker)
  questions.expect()
  server.request(project, picker.method, {}, function(report)
    if #report[picker.field] == 0 then
      return notify.info(report.text)
    end
    questions.put(project, {
      title = picker.title,
      open = questions.selection(report[picker.field], function(item)
        return picker.describe(item, report)
      end),
      on_answer = function(item)
        if item then
          task.submit(project, { task = picker.command(item) })
        end
      end,
    })
  end)
end

---@param milliseconds integer
---@return string
local function date(milliseconds)
  return vim.fn.strftime("%b %d %H:%M", math.floor(milliseconds / 1000))
end

---@param model purlin.Model
---@return string
function M.describe_model(model)
  local name = model.name and ("%s (%s)"):format(model.name, model.spec) or model.spec
  local note = (model.note or "") .. (model.group == "download" and " to download" or "")
  return vim.trim(("%-36s  %s"):format(name, note))
end

---@param project purlin.Project
function M.model(project)
  pick(project, {
    title = "Choose a model",
    method = "purlin/models",
    field = "models",
    describe = function(model, report)
      return M.describe_model(model) .. (model.spec == report.current and " (in use)" or "")
    end,
    command = function(model)
      return "/model " .. model.spec
    end,
  })
end

---@param project purlin.Project
function M.conversation(project)
  pick(project, {
    title = "Go on with a conversation",
    method = "purlin/sessions",
    field = "sessions",
    describe = function(session)
      return ("%s  %s (%s)"):format(date(session.time), session.name or session.title, count(session.tasks, "task"))
    end,
    command = function(session)
      return "/resume " .. session.id
    end,
  })
end

---@param project purlin.Project
function M.checkpoint(project)
  pick(project, {
    title = "Go back to before a task",
    method = "purlin/checkpoints",
    field = "checkpoints",
    describe = function(checkpoint)
      local state = checkpoint.undone and "undone" or count(#checkpoint.changedFiles, "file")
      return ("%s  %s (%s)"):format(date(checkpoint.time), checkpoint.title, state)
    end,
    command = function(checkpoint)
      return "/restore " .. checkpoint.id
    end,
  })
end

return M
