-- The way to the running server, and the one place that shows its errors.

local M = {}

---@param message string
---@param level? integer One of `vim.log.levels`.
function M.notify(message, level)
  vim.notify("Purlin: " .. message, level or vim.log.levels.INFO)
end

--- The server of the current buffer, or any that runs. Tells the user when there is none.
---@return vim.lsp.Client?
function M.current()
  local client = vim.lsp.get_clients({ name = "purlin", bufnr = 0 })[1] or vim.lsp.get_clients({ name = "purlin" })[1]
  if not client then
    M.notify("the server is not running. Open a Go file, or see `:checkhealth vim.lsp`.", vim.log.levels.ERROR)
  end
  return client
end

---@param client vim.lsp.Client
---@param method string
---@param params table
---@param on_result fun(result: any) Not called when the request fails.
function M.request(client, method, params, on_result)
  local sent = client:request(method, params, function(failure, result)
    if not failure then
      return on_result(result)
    end
    M.notify(failure.message, vim.log.levels.ERROR)
    if type(failure.data) == "table" and failure.data.candidates then
      local quickfix = require("purlin.quickfix")
      quickfix.show(client, "Candidates", quickfix.of_symbols(failure.data.candidates, "candidate"))
    end
  end)
  if not sent then
    M.notify("the server has stopped. See `:checkhealth vim.lsp`.", vim.log.levels.ERROR)
  end
end

return M
