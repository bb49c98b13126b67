-- Passes on what the other servers say of a buffer, so that Purlin need not start a second copy of them.

local M = {}

local is_showing_own = false

---@param buffer integer
---@return vim.Diagnostic[]
local function of_others(buffer)
  return vim.tbl_filter(function(diagnostic)
    return diagnostic.source ~= "purlin"
  end, vim.diagnostic.get(buffer))
end

---@param diagnostic vim.Diagnostic
---@return lsp.Diagnostic
local function to_lsp(diagnostic)
  local place = { line = math.max(diagnostic.lnum, 0), character = 0 }
  return { range = { start = place, ["end"] = place }, severity = diagnostic.severity, message = diagnostic.message }
end

---@param buffer integer
local function send(buffer)
  local own = vim.lsp.get_clients({ bufnr = buffer, name = "purlin" })
  -- With no other server, silence would pass for a clean bill.
  if is_showing_own or #own == #vim.lsp.get_clients({ bufnr = buffer }) then
    return
  end
  local params = { uri = vim.uri_from_bufnr(buffer), diagnostics = vim.tbl_map(to_lsp, of_others(buffer)) }
  for _, client in ipairs(own) do
    client:notify("purlin/diagnostics", params)
  end
end

---@param buffer integer
function M.forward(buffer)
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    group = vim.api.nvim_create_augroup("purlin.diagnostics." .. buffer, {}),
    buffer = buffer,
    callback = function()
      send(buffer)
    end,
  })
  send(buffer)
end

--- Shows Purlin's hints and warnings. That must not be taken for a fresh word from the other servers.
---@type lsp.Handler
function M.show_own(...)
  is_showing_own = true
  local is_shown, reason = pcall(vim.lsp.handlers["textDocument/publishDiagnostics"], ...)
  is_showing_own = false
  assert(is_shown, reason)
end

--- Lines of a buffer as the `focus` of a task, with their errors and warnings.
---@param buffer integer
---@param first integer
---@param last integer
---@return purlin.Focus
function M.focus(buffer, first, last)
  local within = {}
  for _, diagnostic in ipairs(of_others(buffer)) do
    local overlaps = diagnostic.lnum < last and (diagnostic.end_lnum or diagnostic.lnum) + 1 >= first
    if overlaps and diagnostic.severity <= vim.diagnostic.severity.WARN then
      table.insert(within, { line = diagnostic.lnum + 1, message = diagnostic.message })
    end
  end
  return { path = vim.api.nvim_buf_get_name(buffer), line = first, endLine = last, diagnostics = within }
end

return M
