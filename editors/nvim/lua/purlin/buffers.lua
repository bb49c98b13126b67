-- Edits, saves and reloads buffers for the server. None of it may prompt, since the user may be typing.

local notify = require("purlin.notify")
local projects = require("purlin.project")

local M = {}

---@param file string
---@return integer? buffer
function M.loaded(file)
  return vim.fn.bufloaded(file) == 1 and vim.fn.bufadd(file) or nil
end

--- Loads a file for an edit. An old swap file would make that fail; it is kept for the user to recover.
---@param file string
---@return integer buffer
function M.load(file)
  local buffer, shortmess = vim.fn.bufadd(file), vim.o.shortmess
  vim.opt.shortmess:append("A")
  -- The error of another plugin's autocommand leaves the buffer loaded.
  pcall(vim.fn.bufload, buffer)
  vim.o.shortmess = shortmess
  return buffer
end

--- Why a buffer cannot take an edit that was planned on that version of it, or without one on its file.
---@param buffer integer
---@param version integer|vim.NIL|nil
---@return string?
local function obstacle(buffer, version)
  local is_stale = vim.bo[buffer].modified
  if type(version) == "number" then
    is_stale = version ~= vim.lsp.util.buf_versions[buffer]
  end
  if is_stale then
    return "has changed since the edit was planned"
  elseif not (vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].modifiable) then
    return "cannot be modified"
  end
end

---@param buffer integer
---@return string
function M.short_name(buffer)
  return vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":~:.")
end

--- Makes what comes next a step of its own for `u`.
---@param buffer integer
local function close_undo_block(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) then
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd("let &l:undolevels = &l:undolevels")
    end)
  end
end

--- Applies an edit if all its buffers can take it, and answers as `workspace/applyEdit` does.
---
--- Neovim checks the version of the first file alone, and keeps what it has done when a later one fails.
---@param edit lsp.WorkspaceEdit
---@return lsp.ApplyWorkspaceEditResult
function M.apply(edit)
  local edited = {}
  for _, change in ipairs(edit.documentChanges or {}) do
    local file = change.textDocument and vim.uri_to_fname(change.textDocument.uri)
    -- Any other is made by the edit itself.
    if file and (M.loaded(file) or vim.uv.fs_stat(file)) then
      local buffer = M.load(file)
      local reason = obstacle(buffer, change.textDocument.version)
      if reason then
        return { applied = false, failureReason = M.short_name(buffer) .. " " .. reason }
      end
      table.insert(edited, buffer)
    end
  end
  vim.tbl_map(close_undo_block, edited)
  local is_applied, reason = pcall(vim.lsp.util.apply_workspace_edit, edit, "utf-16")
  vim.tbl_map(close_undo_block, edited)
  return { applied = is_applied, failureReason = reason }
end

--- Runs an Ex command in a buffer. A failure is shown, and stops nothing.
---@param buffer integer
---@param command string
function M.run_in(buffer, command)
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
    return M.run_in(buffer, "silent edit")
  end
  local autoread = vim.go.autoread
  vim.go.autoread = true
  M.run_in(buffer, "silent checktime " .. buffer)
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

--- Deletes the unmodified buffers of those of a task's files that are gone.
---@param project purlin.Project
---@param paths string[]
function M.drop_deleted(project, paths)
  for _, path in ipairs(paths) do
    local file = projects.absolute(project, path)
    local buffer = M.loaded(file)
    if buffer and not vim.bo[buffer].modified and not vim.uv.fs_stat(file) then
      drop(buffer)
    end
  end
end

--- Brings a project's unmodified buffers up to date with the disk. Neovim does so only for those on screen.
---@param project purlin.Project
---@param spared? string The URI of one to leave as the user sees it.
function M.follow_disk(project, spared)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local file = vim.api.nvim_buf_is_loaded(buffer) and projects.file_of(buffer)
    if file and projects.holds(project.root, file) and vim.uri_from_bufnr(buffer) ~= spared then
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

--- Saves a buffer, unless Neovim would ask first: a key that the user types would answer.
---@param buffer integer
local function write(buffer)
  local stat = vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer))
  local known = vim.b[buffer].purlin_mtime
  if vim.bo[buffer].readonly then
    notify.aside(("%s is read-only, and was not saved."):format(M.short_name(buffer)), true)
  elseif stat and known and not vim.deep_equal(stat.mtime, known) then
    notify.aside(("%s has changed on disk too, and was not saved."):format(M.short_name(buffer)), true)
  else
    M.run_in(buffer, "silent update")
  end
end

--- Answers `purlin/save`. The server reads the disk afterwards, so a failed write needs no reply of its own.
---@param params { uris: string[] }
---@return vim.NIL
function M.save(params)
  for _, uri in ipairs(params.uris) do
    local buffer = M.loaded(vim.uri_to_fname(uri))
    -- A buffer that the user has not changed may be older than the disk: reload it, never write it.
    if buffer and vim.bo[buffer].modified then
      write(buffer)
    elseif buffer then
      reload(buffer)
    end
  end
  return vim.NIL
end

return M
