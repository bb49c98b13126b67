-- The way to a project's server, which is started whenever it is needed and not there.

local attachment = require("purlin.attachment")
local buffers = require("purlin.buffers")
local notify = require("purlin.notify")
local projects = require("purlin.project")

local M = {}

local START_LIMIT_MS = 10000
--- A server that dies again this soon stays down until it is asked for something.
local REVIVAL_PAUSE_MS = 60000

--- Turns JSON's `null` into `nil`, in place. A workspace edit keeps its own, which Neovim needs.
---@generic T
---@param value T
---@return T
function M.without_nulls(value)
  if type(value) == "table" then
    for key, member in pairs(value) do
      if member == vim.NIL then
        value[key] = nil
      elseif key ~= "edit" then
        M.without_nulls(member)
      end
    end
  end
  return value
end

--- What keeps the server from being started at all.
---@return string?
function M.obstacle()
  local command = vim.lsp.config.purlin.cmd
  if type(command) == "table" and vim.fn.executable(command[1]) == 0 then
    return ("cannot find the program `%s`. See `:help purlin-install`."):format(command[1])
  end
end

---@param project purlin.Project
---@return integer? client_id
local function start(project)
  local config = vim.tbl_extend("force", vim.deepcopy(vim.lsp.config.purlin), { root_dir = project.root })
  return vim.lsp.start(config, { attach = false, silent = true })
end

--- Replaces a server that has crashed, so that its code actions come back. Does not wait for the new one.
---@param client vim.lsp.Client
function M.revive(client)
  local project = projects.at(client.root_dir)
  if vim.uv.now() - (project.revived_at or -math.huge) < REVIVAL_PAUSE_MS or M.obstacle() then
    return
  end
  project.revived_at = vim.uv.now()
  local id = start(project)
  if id then
    attachment.attach(assert(vim.lsp.get_client_by_id(id)))
  end
end

--- The running server of a project, attached to all its buffers.
---@param project purlin.Project
---@return vim.lsp.Client?
---@return string? failure
function M.client(project)
  local obstacle = M.obstacle()
  if obstacle then
    return nil, obstacle
  end
  local id = start(project)
  local client = id and vim.lsp.get_client_by_id(id)
  vim.wait(START_LIMIT_MS, function()
    return not client or client.initialized or client:is_stopped()
  end, 5)
  if not client or not client.initialized or client:is_stopped() then
    return nil, "the server did not start. See `:checkhealth purlin`."
  end
  project.is_used = true
  attachment.attach(client)
  return client
end

---@param project purlin.Project
---@param failure lsp.ResponseError
local function show_failure(project, failure)
  local candidates = vim.tbl_get(failure, "data", "candidates") or {}
  if #candidates > 0 then
    local entries = require("purlin.entries").of_symbols(candidates, "candidate")
    require("purlin.quickfix").show(project, "Candidates", entries)
  end
  notify.error(failure.message)
end

---@param params table
---@return table
local function as_object(params)
  return next(params) and params or vim.empty_dict()
end

---@param project purlin.Project
---@param method string
---@param params table
---@param on_result fun(result: any, client: vim.lsp.Client)
---@param on_failure? fun(failure: { message: string }) By default, the failure is shown.
---@return vim.lsp.Client? client The one that was asked.
function M.request(project, method, params, on_result, on_failure)
  local stop_waiting = notify.waiting()
  on_failure = on_failure or function(failure)
    show_failure(project, failure)
  end
  -- A position means the text that the user had before them.
  buffers.follow_disk(project, vim.tbl_get(params, "textDocument", "uri"))
  local client, obstacle = M.client(project)
  local is_sent = client
    and client:request(method, as_object(params), function(failure, result)
      stop_waiting()
      if failure then
        return on_failure(M.without_nulls(failure))
      end
      on_result(M.without_nulls(result), client)
    end)
  if not is_sent then
    stop_waiting()
    on_failure({ message = obstacle or "the server has stopped. Try again." })
  end
  return client
end

--- Waits for the result, for callers that cannot do otherwise. Failures are not shown.
---@param project purlin.Project
---@param method string
---@param params table
---@param limit_ms integer
---@return any?
---@return lsp.ResponseError? failure
function M.result(project, method, params, limit_ms)
  local client = M.client(project)
  local response = client and client:request_sync(method, as_object(params), limit_ms)
  return response and M.without_nulls(response.result), response and response.err
end

return M
