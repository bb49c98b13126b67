-- Attaches a server to every open file of its project, of any filetype, so that it never writes under a buffer.

local diagnostics = require("purlin.diagnostics")
local projects = require("purlin.project")

local M = {}

--- Purlin neither reads nor keeps a larger file.
local LARGEST_FILE = 16 * 1024 * 1024

--- A project inside another has its own server. The outer one joins it only once the user has put that to work,
--- since the code action menu then has each entry twice.
---@param client vim.lsp.Client
---@param buffer integer
---@return boolean
local function belongs(client, buffer)
  local file = vim.api.nvim_buf_is_loaded(buffer) and projects.file_of(buffer)
  if not file or not projects.holds(client.root_dir, file) or vim.fn.isdirectory(file) == 1 then
    return false
  end
  local size = vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer))
  return size <= LARGEST_FILE and (projects.at(client.root_dir).is_used or projects.root_of(buffer) == client.root_dir)
end

---@param client vim.lsp.Client
---@param buffers? integer[] All by default.
function M.attach(client, buffers)
  for _, buffer in ipairs(buffers or vim.api.nvim_list_bufs()) do
    if not client:is_stopped() and not client.attached_buffers[buffer] and belongs(client, buffer) then
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end
end

---@param buffer integer
local function show_lenses(buffer)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  -- Neovim 0.11 does not keep them up to date itself.
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ "BufEnter", "InsertLeave", "BufWritePost" }, {
    group = vim.api.nvim_create_augroup("purlin.lenses." .. buffer, {}),
    buffer = buffer,
    callback = refresh,
  })
  refresh()
end

---@type table<integer, true>
local known_clients = {}

---@param client vim.lsp.Client
---@param buffer integer
function M.on_attach(client, buffer)
  diagnostics.forward(buffer)
  if client.server_capabilities.codeLensProvider then
    show_lenses(buffer)
  end
  if not known_clients[client.id] then
    known_clients[client.id] = true
    vim.schedule(function()
      M.attach(client)
    end)
  end
end

-- `LspDetach` is here because Neovim detaches a server from the buffers that are not of its `filetypes`.
vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost", "LspDetach" }, {
  group = vim.api.nvim_create_augroup("purlin.attachment", {}),
  callback = vim.schedule_wrap(function(event)
    for _, client in ipairs(vim.lsp.get_clients({ name = "purlin" })) do
      M.attach(client, { event.buf })
    end
  end),
})

return M
