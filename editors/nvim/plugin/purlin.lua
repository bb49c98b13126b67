-- Declares `:Purlin` and starts the server for supported files. The rest loads on first use.

if vim.g.loaded_purlin then
  return
end
vim.g.loaded_purlin = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Purlin needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command("Purlin", function(command)
  require("purlin.command").execute(command)
end, {
  nargs = "*",
  range = true,
  desc = "Open Purlin's chat, give it a task, or ask it about the name under the cursor",
  complete = function(_, line, position)
    return require("purlin.command").complete(line:sub(1, position))
  end,
})

local group = vim.api.nvim_create_augroup("purlin", {})

-- Neovim does not tell whether a file is newer than its buffer, except by asking the user when it is saved.
vim.api.nvim_create_autocmd({ "BufReadPost", "BufWritePost" }, {
  group = group,
  callback = function(event)
    local stat = vim.uv.fs_stat(vim.api.nvim_buf_get_name(event.buf))
    vim.b[event.buf].purlin_mtime = stat and stat.mtime
  end,
})

-- Not `on_attach`, which would take the place of the user's own.
vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "purlin" then
      require("purlin.attachment").on_attach(client, event.buf)
    end
  end,
})

vim.lsp.enable("purlin")
