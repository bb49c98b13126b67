-- Declares `:Purlin` and starts the server for supported files. The rest loads on first use.

if vim.g.loaded_purlin then
  return
end
vim.g.loaded_purlin = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Purlin needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command("Purlin", function(call)
  require("purlin.command").execute(call.args)
end, {
  nargs = "+",
  desc = "Ask Purlin about the name under the cursor, or give it a task",
  complete = function(_, line)
    return require("purlin.command").complete(line)
  end,
})

vim.lsp.enable("purlin")
