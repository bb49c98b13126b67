-- Renames and signature changes: planned by the server, and applied here as one workspace edit.

local buffers = require("purlin.buffers")
local entries = require("purlin.entries")
local notify = require("purlin.notify")
local preview = require("purlin.question.preview")
local questions = require("purlin.question")
local quickfix = require("purlin.quickfix")
local server = require("purlin.server")
local undo = require("purlin.undo")
local count = require("purlin.text").count

local M = {}

local namespace = vim.api.nvim_create_namespace("purlin.plans")

---@param plan purlin.Plan
---@return purlin.Site[]
local function sites_left(plan)
  return vim.tbl_filter(function(site)
    return site.verdict ~= "resolved" and not site.picked
  end, plan.sites)
end

--- Applies an edit, and keeps each item on the token that it was on.
---@param project purlin.Project
---@param title string
---@param edit lsp.WorkspaceEdit
---@param items vim.quickfix.entry[]
---@return lsp.ApplyWorkspaceEditResult
local function apply_around(project, title, edit, items)
  local edited, marks = {}, {}
  for _, change in ipairs(edit.documentChanges) do
    edited[change.textDocument and vim.uri_to_fname(change.textDocument.uri) or ""] = true
  end
  for _, item in ipairs(items) do
    if edited[item.filename] then
      local buffer = buffers.load(item.filename)
      local id = vim.api.nvim_buf_set_extmark(buffer, namespace, item.lnum - 1, item.col - 1, { strict = false })
      marks[item] = { buffer = buffer, id = id }
    end
  end
  local outcome = undo.apply(project, title, edit)
  for item, mark in pairs(marks) do
    if vim.api.nvim_buf_is_loaded(mark.buffer) then
      local row, column = unpack(vim.api.nvim_buf_get_extmark_by_id(mark.buffer, namespace, mark.id, {}))
      item.lnum, item.col = row + 1, column + 1
      vim.api.nvim_buf_del_extmark(mark.buffer, namespace, mark.id)
    end
  end
  return outcome
end

---@param project purlin.Project
---@param plan purlin.Plan
local function apply(project, plan)
  local verb = plan.newName and "rename" or "change"
  local change = ("%s to %s"):format(plan.symbol.name, plan.newName or plan.signature)
  if #plan.conflicts > 0 then
    quickfix.show(project, "Conflicts of " .. change, entries.of_remarks(plan.conflicts, "E"))
    return notify.error(("cannot %s %s: %s"):format(verb, change, plan.conflicts[1].message))
  end

  local left = sites_left(plan)
  local to_review = entries.join(
    entries.of_remarks(plan.unedited, "W"),
    entries.of_remarks(plan.warnings, "W"),
    entries.of_sites(left),
    entries.of_gaps(plan.coverage.gaps)
  )
  local items = quickfix.items(project, to_review)
  local outcome = apply_around(project, ("the %s of %s"):format(verb, plan.symbol.name), plan.edit, items)
  if not outcome.applied then
    return notify.error(("could not %s %s: %s."):format(verb, change, outcome.failureReason))
  end

  local summary = ("%sd %s in %s."):format(verb, change, count(#plan.plannedFiles, "file"))
  if #items == 0 then
    return notify.aside(summary .. " :wall saves.")
  end
  quickfix.set("To review after " .. change, items)
  quickfix.open()
  notify.aside(("%s %d to review."):format(summary, #items), true)
end

--- Renames at once if every site is certain. Otherwise the user first picks among the doubtful ones.
---@param project purlin.Project
---@param params table A subject and `newName`.
---@param always_preview? boolean
function M.rename(project, params, always_preview)
  questions.expect()
  ---@param plan purlin.Plan
  server.request(project, "purlin/renamePlan", params, function(plan)
    if #plan.conflicts > 0 or (#sites_left(plan) == 0 and not always_preview) then
      return apply(project, plan)
    end
    preview.offer(project, plan, function(pick)
      local chosen = vim.tbl_extend("force", params, { pick = pick, planId = plan.planId })
      server.request(project, "purlin/renamePlan", chosen, function(final)
        apply(project, final)
      end)
    end)
  end)
end

---@param project purlin.Project
---@param params table A subject and `change`.
function M.change_signature(project, params)
  server.request(project, "purlin/signaturePlan", params, function(plan)
    apply(project, plan)
  end)
end

return M
