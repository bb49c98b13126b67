-- What a project's agent is doing, in a few words.

local M = {}

--- Empty when it is doing nothing.
---@param project purlin.Project
---@return string
function M.of(project)
  if #project.questions > 0 then
    return "waiting for you"
  end
  return project.run and project.run.activity or ""
end

--- Tells the chat's bars, and the user's own status line, to look again.
---@param project purlin.Project
function M.changed(project)
  vim.api.nvim_exec_autocmds("User", { pattern = "PurlinStatus", modeline = false, data = { root = project.root } })
  vim.cmd("redrawstatus!")
end

return M
