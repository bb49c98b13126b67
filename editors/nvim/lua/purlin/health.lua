-- `:checkhealth purlin`.

local projects = require("purlin.project")
local server = require("purlin.server")
local text = require("purlin.text")

local M = {}

local LIMIT_MS = 10000
local DOCTOR = "Run `purlin doctor` in the project."

---@return boolean is_usable
local function check_program()
  local command = vim.lsp.config.purlin.cmd
  local obstacle = server.obstacle()
  if obstacle then
    vim.health.error(obstacle, "Put `purlin` on your PATH, or set `cmd`.")
  elseif type(command) == "table" then
    vim.health.ok("Program: " .. vim.fn.exepath(command[1]))
  end
  return not obstacle
end

---@param client vim.lsp.Client
local function check_rename(client)
  if not client.server_capabilities.renameProvider then
    return
  end
  for buffer in pairs(client.attached_buffers) do
    for _, other in ipairs(vim.lsp.get_clients({ bufnr = buffer, method = "textDocument/rename" })) do
      if other.name ~= client.name then
        local message = ("Both Purlin and %s answer a rename, and Neovim applies both edits."):format(other.name)
        return vim.health.warn(message, "Turn `standalone` off.")
      end
    end
  end
end

---@param project purlin.Project
local function check_project(project)
  vim.health.start("Project " .. vim.fn.fnamemodify(project.root, ":~"))
  local client = server.client(project)
  if not client then
    return vim.health.error("The server did not start.", "Its own words are in " .. vim.lsp.log.get_filename())
  end
  local version = vim.tbl_get(client, "server_info", "version") or "of an unknown version"
  local attached = text.count(vim.tbl_count(client.attached_buffers), "buffer")
  vim.health.ok(("Server %s, attached to %s"):format(version, attached))
  check_rename(client)

  local models, failure = server.result(project, "purlin/models", {}, LIMIT_MS)
  if not models then
    vim.health.error(text.line(failure and failure.message or "The server did not answer."), DOCTOR)
  elseif models.current then
    vim.health.ok("Model: " .. text.line(models.current))
  else
    vim.health.warn("No model was found. The graph's commands work without one.", "Choose one with `:Purlin model`.")
  end
end

function M.check()
  vim.health.start("Installation")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Purlin needs Neovim 0.11 or later.")
  end
  if vim.fn.exists(":Purlin") == 2 then
    vim.health.ok("The plugin is loaded")
  else
    vim.health.error("The plugin's folder was added too late to be loaded.", "Run `:runtime plugin/purlin.lua`.")
  end
  if not check_program() then
    return
  end

  local roots = {}
  for _, client in ipairs(vim.lsp.get_clients({ name = "purlin" })) do
    roots[client.root_dir] = true
  end
  for root in vim.spairs(next(roots) and roots or { [projects.current().root] = true }) do
    check_project(projects.at(root))
  end
end

return M
