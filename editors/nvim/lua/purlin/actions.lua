-- Carries out the commands of Purlin's code actions and lenses.

local plans = require("purlin.plans")
local reports = require("purlin.reports")
local task = require("purlin.task")
local text = require("purlin.text")

local M = {}

---@param kind string
---@return fun(project: purlin.Project, params: table)
local function report(kind)
  return function(project, params)
    reports.show(project, kind, params)
  end
end

---@type table<string, fun(project: purlin.Project, params: table)>
local commands = {
  ["purlin.rename"] = plans.rename,
  ["purlin.signature"] = plans.change_signature,
  ["purlin.impact"] = report("impact"),
  ["purlin.callers"] = report("callers"),
  ["purlin.affectedTests"] = report("tests"),
  ["purlin.missingImpls"] = report("missingImpls"),
  ["purlin.run"] = task.submit,
}

--- Asks for what `params.input` says is lacking, and goes on unless the user gives up.
---@param params table
---@param go_on fun(params: table)
function M.fill_in(params, go_on)
  ---@type purlin.Input?
  local input = params.input
  if not input then
    return go_on(params)
  end
  vim.ui.input({ prompt = text.line(input.title) .. ": ", default = input.initial }, function(answer)
    answer = vim.trim(answer or "")
    local is_same_name = input.field == "newName" and answer == input.initial
    if answer ~= "" and not is_same_name then
      local filled = vim.tbl_extend("force", params, { [input.field] = (input.prefix or "") .. answer })
      filled.input = nil
      go_on(filled)
    end
  end)
end

---@param project purlin.Project
---@param command lsp.Command
function M.execute(project, command)
  M.fill_in(require("purlin.server").without_nulls(command.arguments[1]), function(params)
    commands[command.command](project, params)
  end)
end

return M
