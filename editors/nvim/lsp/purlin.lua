-- How Neovim starts Purlin. Override any field with `vim.lsp.config("purlin", { ... })`.

local projects = require("purlin.project")

--- A handler that is loaded on first use, and is given the project and the parameters.
---@param module string
---@param name string
---@return lsp.Handler
local function handled_by(module, name)
  return function(_, params, context)
    return require(module)[name](projects.of_context(context), require("purlin.server").without_nulls(params))
  end
end

local commands = {}
for _, name in ipairs({ "rename", "signature", "impact", "callers", "affectedTests", "missingImpls", "run" }) do
  commands["purlin." .. name] = function(command, context)
    require("purlin.actions").execute(projects.of_context(context), command)
  end
end

---@type vim.lsp.Config
return {
  cmd = { "purlin", "lsp" },
  -- These start the server. Once it runs, it is attached to the project's other files too.
  filetypes = {
    "c",
    "cpp",
    "cs",
    "go",
    "java",
    "javascript",
    "javascriptreact",
    "php",
    "python",
    "rust",
    "typescript",
    "typescriptreact",
  },
  root_dir = function(buffer, start)
    local root = projects.file_of(buffer) and projects.default_root(buffer)
    if root and projects.is_worked_in(root) then
      start(root)
    end
  end,
  init_options = { prompts = true, review = true },
  commands = commands,
  handlers = {
    ["purlin/event"] = handled_by("purlin.task", "on_event"),
    ["purlin/approval"] = handled_by("purlin.question.approval", "handle"),
    ["purlin/ask"] = handled_by("purlin.question.ask", "handle"),
    ["purlin/save"] = function(_, params)
      return require("purlin.buffers").save(params)
    end,
    ["workspace/applyEdit"] = function(_, params)
      return require("purlin.buffers").apply(params.edit)
    end,
    ["textDocument/publishDiagnostics"] = function(...)
      require("purlin.diagnostics").show_own(...)
    end,
  },
  on_exit = vim.schedule_wrap(function(code, signal, client_id)
    require("purlin.task").on_server_exit(client_id)
    local client = vim.lsp.get_client_by_id(client_id)
    local has_crashed = code ~= 0 or (signal ~= 0 and signal ~= vim.uv.constants.SIGTERM)
    if client and client.initialized and has_crashed and vim.v.exiting == vim.NIL then
      require("purlin.server").revive(client)
    end
  end),
}
