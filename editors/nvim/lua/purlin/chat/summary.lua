-- The wording of a task's focus, verdict and cost.

local count = require("purlin.text").count

local M = {}

local PATHS_NAMED = 6

local FLAGS = {
  checkFailed = "the check failed",
  costLimit = "the cost limit was reached",
  deadCode = "new dead code",
  doubtfulSites = "doubtful sites remain",
  emptyTests = "empty tests",
  incompleteChange = "sites were left behind",
  noChange = "nothing was changed",
  notApproved = "a step was not approved",
  repeatedCall = "the model went in circles",
  replyCutOff = "the reply was cut off",
  testsNotRun = "not tested since the last edit",
  turnLimit = "the turn limit was reached",
}

---@param paths string[]
---@return string
function M.of_paths(paths)
  local named = table.concat(paths, ", ", 1, math.min(#paths, PATHS_NAMED))
  return #paths > PATHS_NAMED and ("%s and %d more"):format(named, #paths - PATHS_NAMED) or named
end

---@param project purlin.Project
---@param focus purlin.Focus
---@return string
function M.of_focus(project, focus)
  local place = vim.startswith(focus.path, project.root .. "/") and focus.path:sub(#project.root + 2) or focus.path
  if focus.line then
    place = place .. ":" .. focus.line .. ((focus.endLine or focus.line) > focus.line and "-" .. focus.endLine or "")
  end
  local diagnostics = #(focus.diagnostics or {})
  return diagnostics > 0 and ("%s, %s"):format(place, count(diagnostics, "diagnostic")) or place
end

--- How a task ended, with the reasons not to take its reply at its word.
---@param event purlin.Event Of kind `finished`.
---@return string words
---@return string mark
---@return string group
function M.verdict(event)
  if vim.list_contains(event.flags, "cancelled") then
    return "Cancelled", "✗ ", "PurlinWarning"
  end
  local flags = vim.tbl_map(function(flag)
    return FLAGS[flag] or flag
  end, event.flags)
  local reasons = #flags > 0 and ": " .. table.concat(flags, ", ") or ""
  local failure = event.error and "\n" .. event.error.message or ""
  if event.outcome == "done" then
    return "Done" .. reasons, "✓ ", "PurlinGood"
  elseif event.outcome == "needsReview" then
    return "Needs review" .. reasons .. failure, "! ", "PurlinWarning"
  end
  return "Failed" .. reasons .. failure, "✗ ", "PurlinError"
end

---@param event purlin.Event Of kind `finished`.
---@return string
function M.of_usage(event)
  local usage, parts = event.usage, {}
  if #event.changedFiles > 0 then
    table.insert(parts, count(#event.changedFiles, "file") .. " changed")
  end
  if usage.modelCalls == 0 then
    table.insert(parts, "no model call")
  else
    table.insert(parts, ("%d tokens in, %d out"):format(usage.inputTokens, usage.outputTokens))
    table.insert(parts, usage.costUsd and ("$%.4f"):format(usage.costUsd) or "cost unknown")
  end
  table.insert(parts, ("%.1f s"):format(event.durationMs / 1000))
  return table.concat(parts, " · ")
end

return M
