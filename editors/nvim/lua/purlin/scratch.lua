-- The plugin's own buffers and windows. Nothing in them is a file, and nothing in them is obeyed.

require("purlin.highlight")

local M = {}

---@param project purlin.Project
---@param filetype string
---@return integer buffer
function M.buffer(project, filetype)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].modeline = false
  vim.bo[buffer].tabstop = 4
  vim.b[buffer].purlin_root = project.root
  vim.bo[buffer].filetype = filetype
  return buffer
end

--- Changes a buffer that the user cannot.
---@param buffer integer
---@param first integer
---@param last integer
---@param lines string[]
function M.set_lines(buffer, first, last, lines)
  vim.bo[buffer].undolevels = -1
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, first, last, false, lines)
  vim.bo[buffer].modifiable = false
end

--- Lines wrap, so that no part of a command or an edit is out of sight.
---@param buffer integer
---@param enter boolean
---@param config vim.api.keyset.win_config
---@return integer window
function M.window(buffer, enter, config)
  local window = vim.api.nvim_open_win(buffer, enter, vim.tbl_extend("keep", config, { style = "minimal" }))
  for option, value in pairs({
    wrap = true,
    linebreak = true,
    breakindent = true,
    smoothscroll = true,
    scrolloff = 0,
    conceallevel = 0,
    foldenable = false,
    winfixbuf = true,
  }) do
    vim.wo[window][0][option] = value
  end
  return window
end

---@param buffer integer
---@param modes string|string[]
---@param key string
---@param description string
---@param action function
function M.map(buffer, modes, key, description, action)
  vim.keymap.set(modes, key, action, { buffer = buffer, nowait = true, desc = "Purlin: " .. description })
end

return M
