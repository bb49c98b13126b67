-- The `:Purlin` command.

local actions = require("purlin.actions")
local completion = require("purlin.completion")
local diagnostics = require("purlin.diagnostics")
local notify = require("purlin.notify")
local pickers = require("purlin.pickers")
local plans = require("purlin.plans")
local projects = require("purlin.project")
local questions = require("purlin.question")
local reports = require("purlin.reports")
local task = require("purlin.task")
local undo = require("purlin.undo")
local window = require("purlin.chat.window")

local M = {}

---@class purlin.Call
---@field project purlin.Project
---@field argument? string
---@field focus? purlin.Focus[] The range, if one was given.

---@class purlin.Subcommand
---@field run fun(call: purlin.Call)
---@field complete? fun(project: purlin.Project, typed: string): string[]

--- The name under the cursor, as the subject of a request.
---@return lsp.TextDocumentPositionParams?
local function cursor()
  if projects.file_of(0) then
    return vim.lsp.util.make_position_params(0, "utf-16")
  end
  notify.error("put the cursor on a name in a file.")
end

---@param kind string
---@return purlin.Subcommand
local function about_symbol(kind)
  return {
    run = function(call)
      local subject = call.argument and { symbol = call.argument } or cursor()
      if subject then
        reports.show(call.project, kind, subject)
      end
    end,
    complete = completion.of_symbol,
  }
end

---@param kind string
---@param field? string The parameter that the argument is.
---@return purlin.Subcommand
local function about_project(kind, field)
  return {
    run = function(call)
      reports.show(call.project, kind, field and { [field] = call.argument } or {})
    end,
  }
end

--- A change to the name under the cursor. The argument is its `field`, and is asked for if it is missing.
---@param field string
---@param title string
---@param plan fun(project: purlin.Project, params: table)
---@return purlin.Subcommand
local function change(field, title, plan)
  return {
    run = function(call)
      local params = cursor()
      if params then
        local initial = field == "newName" and vim.fn.expand("<cword>") or nil
        params[field] = call.argument
        params.input = not call.argument and { field = field, title = title, initial = initial } or nil
        actions.fill_in(params, function(filled)
          plan(call.project, filled)
        end)
      end
    end,
  }
end

---@param name string Of a slash command.
---@param alone? fun(project: purlin.Project) Takes its place when there is no argument.
---@return purlin.Subcommand
local function slash(name, alone)
  return {
    run = function(call)
      if alone and not call.argument then
        return alone(call.project)
      end
      task.submit(call.project, { task = vim.trim(("/%s %s"):format(name, call.argument or "")) })
    end,
    complete = function(project, typed)
      return completion.of_slash_command(project, ("/%s %s"):format(name, typed))
    end,
  }
end

--- Of a rename or a signature change, if that came after the last task and no other is running.
---@param way "undo"|"redo"
---@return purlin.Subcommand
local function last_change(way)
  return slash(way, function(project)
    if project.run or not undo.step(project, way) then
      task.submit(project, { task = "/" .. way })
    end
  end)
end

---@type table<string, purlin.Subcommand>
local subcommands = {
  run = {
    run = function(call)
      if not call.argument then
        return window.enter(call.project, call.focus)
      end
      task.submit(call.project, { task = call.argument, focus = call.focus })
    end,
    complete = completion.of_task,
  },
  toggle = {
    run = function(call)
      (window.is_shown(call.project) and window.close or window.enter)(call.project, call.focus)
    end,
  },
  cancel = {
    run = function(call)
      task.cancel_any(call.project)
    end,
  },
  undo = last_change("undo"),
  redo = last_change("redo"),
  new = slash("clear"),
  restore = slash("restore", pickers.checkpoint),
  history = slash("resume", pickers.conversation),
  model = slash("model", pickers.model),
  rename = change("newName", "New name", plans.rename),
  preview = change("newName", "New name", function(project, params)
    plans.rename(project, params, true)
  end),
  signature = change("change", "Change (add DECLARATION=ARGUMENT; remove NAME; order A,B)", plans.change_signature),
  impact = about_symbol("impact"),
  callers = about_symbol("callers"),
  tests = about_symbol("tests"),
  ["missing-impls"] = about_symbol("missingImpls"),
  symbols = {
    run = function(call)
      reports.show(call.project, "symbols", { query = call.argument or vim.fn.expand("<cword>") })
    end,
    complete = completion.of_symbol,
  },
  ["dead-code"] = about_project("deadCode"),
  ["test-gaps"] = about_project("testGaps", "base"),
  verify = about_project("verify", "base"),
}

--- A slash command needs no `run` before it.
---@param line string
---@return string name
---@return string? argument Nothing until a space follows the name.
local function parse(line)
  if vim.startswith(line, "/") then
    return "run", line
  end
  return line:match("^%S*"), line:match("^%S*%s+(.*)$")
end

---@param command vim.api.keyset.create_user_command.command_args
function M.execute(command)
  local name, argument = parse(vim.trim(command.args))
  ---@type purlin.Call
  local call = { project = projects.current(), argument = argument }
  if command.range > 0 then
    if not projects.file_of(0) then
      return notify.error("a range must be in a file.")
    end
    call.focus = { diagnostics.focus(vim.api.nvim_get_current_buf(), command.line1, command.line2) }
  end

  if subcommands[name] then
    subcommands[name].run(call)
  elseif name ~= "" then
    notify.error(("there is no `%s`. For a task, use :Purlin run."):format(name))
  elseif call.focus or not questions.open_next(call.project) then
    window.enter(call.project, call.focus)
  end
end

---@param line string The command line up to the cursor.
---@return string[]
function M.complete(line)
  local name, argument = parse(line:match("%f[%a]P%a*%s+(.*)$") or "")
  if argument then
    local complete = subcommands[name] and subcommands[name].complete
    return complete and complete(projects.current(), argument) or {}
  end
  local names = vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, name)
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

return M
