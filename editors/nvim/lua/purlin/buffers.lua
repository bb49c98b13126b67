-- What the server needs done to buffers that LSP has no words for.

local M = {}

---@param uri string
---@return integer? buffer
local function loaded_buffer(uri)
  local name = vim.uri_to_fname(uri)
  return vim.fn.bufloaded(name) == 1 and vim.fn.bufadd(name) or nil
end

--- The first file whose buffer is not the text that `edit` was planned against.
---
--- Neovim checks the version of the first file alone, and goes on to edit the others even if it is wrong.
---@param edit lsp.WorkspaceEdit
---@return string? path
function M.first_stale_file(edit)
  for _, change in ipairs(edit.documentChanges) do
    local document = change.textDocument
    local buffer = document and loaded_buffer(document.uri)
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

--- Answers `purlin/save`. The server reads the disk afterwards, so a failed write needs no reply of its own.
---@param params { uris: string[] }
---@return vim.NIL
function M.save(params)
  for _, uri in ipairs(params.uris) do
    local buffer = loaded_buffer(uri)
    if buffer then
      vim.api.nvim_buf_call(buffer, function()
        -- A buffer that the user has not changed may be older than the disk: reload it, never write it.
        local done, reason = pcall(vim.cmd, vim.bo.modified and "silent update" or "checktime " .. buffer)
        if not done then
          require("purlin.server").notify(tostring(reason), vim.log.levels.WARN)
        end
      end)
    end
  end
  return vim.NIL
end

return M
