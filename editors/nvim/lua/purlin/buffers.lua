-- Edits, saves and reloads buffers for the server. None of it may prompt, since the user may be typing.

local notify = require("purlin.notify")
local projects = require("purlin.project")

local M = {}

---@param file string
---@return integer? buffer
function M.loaded(file)
  return vim.fn.bufloaded(file) == 1 and vim.fn.bufadd(file) or nil
end

--- The first file whose buffer is not the text that `edit` was planned against.
---
--- Neovim checks the version of the first file alone, and goes on to edit the others even if it is wrong.
---@param edit lsp.WorkspaceEdit
---@return string? path
local function first_stale_file(edit)
  for _, change in ipairs(edit.documentChanges or {}) do
    local document = change.textDocument
    local buffer = document and M.loaded(vim.uri_to_fname(document.uri))
    if buffer then
      local is_stale = vim.bo[buffer].modified
      if type(document.version) == "number" then
        is_stale = document.version ~= vim.lsp.util.buf_versions[buffer]
      end
      if is_stale then
        return vim.fn.fnamemodify(vim.uri_to_fname(document.uri), ":~:.")
      end
    end
  end
end

--- Makes what comes next a step of its own for `u`.
---@param edit lsp.WorkspaceEdit
local function close_undo_blocks(edit)
  for _, change in ipairs(edit.documentChanges or {}) do
    local buffer = change.textDocument and M.loaded(vim.uri_to_fname(change.textDocument.uri))
    if buffer then
      vim.api.nvim_buf_call(buffer, function()
        vim.cmd("let &l:undolevels = &l:undolevels")
      end)
    end
  end
end

--- Applies an edit unless one of its buffers has changed, and answers as `workspace/applyEdit` does.
---@param edit lsp.WorkspaceEdit
---@return lsp.ApplyWorkspaceEditResult
function M.apply(edit)
  local stale = first_stale_file(edit)
  if stale then
    return { applied = false, failureReason = stale .. " has changed since the edit was planned" }
  end
  close_undo_blocks(edit)
  local is_applied, reason = pcall(vim.lsp.util.apply_workspace_edit, edit, "utf-16")
  close_undo_blocks(edit)
  return { applied = is_applied, failureReason = reason }
end

---@param buffer integer
---@param command string
local function run_in(buffer, command)
  vim.api.nvim_buf_call(buffer, function()
    local is_done, reason = pcall(vim.cmd, command)
    if not is_done then
      notify.aside(tostring(reason), true)
    end
  end)
end

--- Reads an unmodified buffer's file again if that has changed, whatever 'autoread' is.
---@param buffer integer
local function reload(buffer)
  local stat = vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer))
  if vim.bo[buffer].modified or not stat or stat.type ~= "file" then
    return
  end
  if stat.size > 0 and vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) <= 1 then
    -- `:checktime` asks about a file that has come into being since its buffer did.
    return run_in(buffer, "silent edit")
  end
  local autoread = vim.go.autoread
  vim.go.autoread = true
  run_in(buffer, "silent checktime " .. buffer)
  vim.go.autoread = autoread
end

--- Deletes a buffer and keeps its windows.
---@param buffer integer
local function drop(buffer)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    pcall(vim.api.nvim_win_set_buf, window, vim.api.nvim_create_buf(true, false))
  end
  pcall(vim.api.nvim_buf_delete, buffer, {})
end

--- Brings a project's unmodified buffers up to date with the disk.
---@param project purlin.Project
---@param changed? string[] Files that a task has changed. The buffer of one that is gone goes too.
function M.follow_disk(project, changed)
  for _, path in ipairs(changed or {}) do
    local file = projects.absolute(project, path)
    local buffer = M.loaded(file)
    if buffer and not vim.bo[buffer].modified and not vim.uv.fs_stat(file) then
      drop(buffer)
    end
  end
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local file = vim.api.nvim_buf_is_loaded(buffer) and projects.file_of(buffer)
    if file and projects.holds(project.root, file) then
      reload(buffer)
    end
  end
end

--- Those of a task's files whose changes are only in their buffers.
---@param project purlin.Project
---@param paths string[]
---@return string[]
function M.unsaved(project, paths)
  return vim.tbl_filter(function(path)
    local buffer = M.loaded(projects.absolute(project, path))
    return buffer ~= nil and vim.bo[buffer].modified
  end, paths)
end

--- Answers `purlin/save`. The server reads the disk afterwards, so a failed write needs no reply of its own.
---@param params { uris: string[] }
---@return vim.NIL
function M.save(params)
  for _, uri in ipairs(params.uris) do
    local buffer = M.loaded(vim.uri_to_fname(uri))
    -- A buffer that the user has not changed may be older than the disk: reload it, never write it.
    if buffer and vim.bo[buffer].modified then
      run_in(buffer, "silent update")
    elseif buffer then
      reload(buffer)
    end
  end
  return vim.NIL
end

return M
