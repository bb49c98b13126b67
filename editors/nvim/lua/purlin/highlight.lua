-- The plugin's highlight groups, and syntax colours for code inside its buffers.

local M = {}

for group, link in pairs({
  PurlinTask = "Title",
  PurlinHeading = "Title",
  PurlinStrong = "@markup.strong",
  PurlinFaint = "Comment",
  PurlinCode = "String",
  PurlinKey = "Special",
  PurlinPath = "Directory",
  PurlinGood = "DiagnosticOk",
  PurlinWarning = "DiagnosticWarn",
  PurlinError = "DiagnosticError",
  PurlinAdded = "Added",
  PurlinRemoved = "Removed",
  PurlinAddedLine = "DiffAdd",
  PurlinRemovedLine = "DiffDelete",
  PurlinChangedText = "DiffText",
}) do
  vim.api.nvim_set_hl(0, group, { link = link, default = true })
end

--- Colours lines `first` to `last`, counted from 1, if Neovim has a syntax file for the language.
---@param buffer integer
---@param filetype? string
---@param first integer
---@param last integer
function M.code(buffer, filetype, first, last)
  local file = filetype and filetype:find("^%w+$") and ("syntax/%s.vim"):format(filetype)
  if not file or first > last or #vim.api.nvim_get_runtime_file(file, false) == 0 then
    return
  end
  vim.api.nvim_buf_call(buffer, function()
    local included = vim.b.purlin_syntaxes or {}
    if not vim.list_contains(included, filetype) then
      vim.b.purlin_syntaxes = vim.list_extend(included, { filetype })
      vim.b.current_syntax = nil
      -- Some syntax files report errors when they are included, and work all the same.
      local last_error = vim.v.errmsg
      vim.cmd(("silent! syntax include @purlin_%s %s"):format(filetype, file))
      vim.v.errmsg = last_error
      vim.cmd("syntax sync clear")
      vim.cmd("syntax sync minlines=300")
    end
    local region = [[syntax region purlinCode_%s start=/\%%%dl^/ end=/\%%%dl$/ keepend contains=@purlin_%s]]
    vim.cmd(region:format(filetype, first, last, filetype))
  end)
end

---@param buffer integer
function M.forget_code(buffer)
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd("syntax clear")
    vim.b.purlin_syntaxes = nil
  end)
end

return M
