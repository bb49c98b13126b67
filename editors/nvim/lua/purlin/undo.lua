-- Takes a rename or a signature change back in all its buffers at once. These are not tasks, so the server has no
-- checkpoint of them, and `u` reaches only the current buffer.

local buffers = require("purlin.buffers")
local notify = require("purlin.notify")
local count = require("purlin.text").count

local M = {}

---@class purlin.State
---@field number integer Its place in the buffer's undo tree.
---@field hash string Of the text, since the numbers start again when a buffer is unloaded.

---@class purlin.Change
---@field title string
---@field undo table<integer, purlin.State> By buffer, where an undo leads.
---@field redo table<integer, purlin.State>
---@field moves_files? boolean

---@param buffer integer
---@return purlin.State?
local function state_of(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) then
    local content = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
    return { number = vim.fn.undotree(buffer).seq_cur, hash = vim.fn.sha256(content) }
  end
end

--- Applies an edit as `buffers.apply` does, and remembers it.
---@param project purlin.Project
---@param title string
---@param edit lsp.WorkspaceEdit
---@return lsp.ApplyWorkspaceEditResult
function M.apply(project, title, edit)
  ---@type purlin.Change
  local change = { title = title, undo = {}, redo = {} }
  for _, part in ipairs(edit.documentChanges) do
    local file = part.textDocument and vim.uri_to_fname(part.textDocument.uri)
    if part.kind then
      change.moves_files = true
    elseif not change.moves_files then
      local buffer = buffers.load(file)
      change.undo[buffer] = state_of(buffer)
    end
  end
  local outcome = buffers.apply(edit)
  if outcome.applied then
    for buffer in pairs(change.undo) do
      change.redo[buffer] = state_of(buffer)
    end
    table.insert(project.changes.undo, change)
    project.changes.redo = {}
  end
  return outcome
end

--- For when a task has changed files, and is therefore what an undo means.
---@param project purlin.Project
function M.forget(project)
  project.changes = { undo = {}, redo = {} }
end

--- The buffers that have yet to go to the other side of a change, or why they cannot all.
---@param change purlin.Change
---@param way "undo"|"redo"
---@param back "undo"|"redo"
---@return integer[]?
---@return string? obstacle
local function left_to_move(change, way, back)
  if change.moves_files then
    return nil, "it moved a file"
  end
  local left = {}
  for buffer, goal in vim.spairs(change[way]) do
    local state = state_of(buffer)
    if not state then
      return nil, "one of its buffers was closed"
    elseif vim.deep_equal(state, change[back][buffer]) and vim.bo[buffer].modifiable then
      table.insert(left, buffer)
    elseif state.hash ~= goal.hash then
      return nil, buffers.short_name(buffer) .. " has changed since"
    end
  end
  return left
end

--- Undoes or redoes the project's last change, whole or not at all.
---@param project purlin.Project
---@param way "undo"|"redo"
---@return boolean is_found If not, the last task is meant.
function M.step(project, way)
  local back = way == "undo" and "redo" or "undo"
  local changes = project.changes[way]
  local change = changes[#changes]
  if not change then
    return false
  end
  local left, obstacle = left_to_move(change, way, back)
  if not left then
    notify.error(("cannot %s %s: %s. For a task, use :Purlin /%s."):format(way, change.title, obstacle, way))
    return true
  end
  for _, buffer in ipairs(left) do
    buffers.run_in(buffer, "silent undo " .. change[way][buffer].number)
  end
  table.insert(project.changes[back], table.remove(changes))
  local verb = way == "undo" and "undid" or "redid"
  notify.aside(("%s %s in %s. :wall saves."):format(verb, change.title, count(vim.tbl_count(change[way]), "file")))
  return true
end

return M
