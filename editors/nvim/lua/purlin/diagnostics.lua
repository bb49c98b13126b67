-- Passes on what the other servers say of a buffer, so that Purlin need not start a second copy of them.

local M = {}

---@param diagnostic vim.Diagnostic
---@return lsp.Diagnostic
local function to_lsp(diagnostic)
  local place = { line = math.max(diagnostic.lnum, 0), character = 0 }
  return { range = { start = place, ["end"] = place }, severity = diagnostic.severity, message = diagnostic.message }
end

---@param client vim.lsp.Client
---@param buffer integer
function M.forward(client, buffer)
  local function send()
    -- With no other server, silence would pass for a clean bill.
    if #vim.lsp.get_clients({ bufnr = buffer }) > 1 and vim.lsp.buf_is_attached(buffer, client.id) then
      local diagnostics = vim.tbl_map(to_lsp, vim.diagnostic.get(buffer))
      client:notify("purlin/diagnostics", { uri = vim.uri_from_bufnr(buffer), diagnostics = diagnostics })
    end
  end
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    group = vim.api.nvim_create_augroup("purlin.diagnostics." .. buffer, {}),
    buffer = buffer,
    callback = send,
  })
  send()
end

return M
