-- How Neovim starts Purlin. Override any field with `vim.lsp.config("purlin", { ... })`.

---@param context { client_id: integer }
---@return vim.lsp.Client
local function client_of(context)
  return assert(vim.lsp.get_client_by_id(context.client_id))
end

---@type vim.lsp.Config
return {
  cmd = { "purlin", "lsp" },
  filetypes = { "go", "java", "javascript", "javascriptreact", "python", "typescript", "typescriptreact" },
  root_dir = function(buffer, start)
    local file = vim.api.nvim_buf_get_name(buffer)
    -- The widest marker wins, because a rename has to reach every module of the repository.
    local root = vim.fs.root(buffer, ".git") or vim.fs.root(buffer, "go.work") or vim.fs.root(buffer, "go.mod")
    if file ~= "" then
      start(root or vim.fs.dirname(file))
    end
  end,
  commands = {
    ["purlin.rename"] = function(command, context)
      require("purlin.graph").rename(client_of(context), command.arguments[1])
    end,
    ["purlin.impact"] = function(command, context)
      require("purlin.graph").impact(client_of(context), command.arguments[1])
    end,
  },
  handlers = {
    ["purlin/save"] = function(_, params)
      return require("purlin.buffers").save(params)
    end,
    ["purlin/approval"] = function(_, approval)
      return require("purlin.task").approve(approval)
    end,
    ["purlin/event"] = function(_, event, context)
      require("purlin.task").show_event(client_of(context), event)
    end,
  },
}
