-- How Neovim starts Purlin. Override any field with `vim.lsp.config("purlin", { ... })`.

-- The widest marker wins, because a rename has to reach every module of the repository.
local ROOT_MARKERS = {
  ".git",
  "go.work",
  "go.mod",
  "Cargo.lock",
  "Cargo.toml",
  "pnpm-workspace.yaml",
  "package-lock.json",
  "package.json",
  "pyproject.toml",
  "setup.py",
  "settings.gradle",
  "settings.gradle.kts",
  "pom.xml",
}

---@param buffer integer
---@return string?
local function root_of(buffer)
  for _, marker in ipairs(ROOT_MARKERS) do
    local root = vim.fs.root(buffer, marker)
    if root then
      return root
    end
  end
end

---@param context { client_id: integer }
---@return vim.lsp.Client
local function client_of(context)
  return assert(vim.lsp.get_client_by_id(context.client_id))
end

---@type vim.lsp.Config
return {
  cmd = { "purlin", "lsp" },
  filetypes = { "go", "java", "javascript", "javascriptreact", "python", "rust", "typescript", "typescriptreact" },
  root_dir = function(buffer, start)
    local file = vim.api.nvim_buf_get_name(buffer)
    if file ~= "" then
      start(root_of(buffer) or vim.fs.dirname(file))
    end
  end,
  on_attach = function(client, buffer)
    require("purlin.diagnostics").forward(client, buffer)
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
