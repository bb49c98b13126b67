-- Which project a buffer belongs to, and what the plugin remembers of each. That outlives the project's server.

local M = {}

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
  "composer.json",
}

---@class purlin.Project
---@field root string
---@field session? string The conversation that the next task goes on with.
---@field run? purlin.Run
---@field backlog purlin.Task[] Tasks that wait for the running one to end.
---@field questions purlin.Question[] In the order in which they open.
---@field changes table<"undo"|"redo", purlin.Change[]> Made since the last task that changed files.
---@field model? string
---@field cost number Dollars spent on the tasks in the chat.
---@field is_used? boolean The user has asked its server for something.
---@field revived_at? integer When its server was last replaced after a crash.
---@field transcript? purlin.Transcript
---@field prompt? purlin.Prompt

---@type table<string, purlin.Project>
M.all = {}

---@param root string
---@return purlin.Project
function M.at(root)
  M.all[root] = M.all[root]
    or { root = root, backlog = {}, questions = {}, changes = { undo = {}, redo = {} }, cost = 0 }
  return M.all[root]
end

---@param context { client_id: integer }
---@return purlin.Project
function M.of_context(context)
  return M.at(assert(vim.lsp.get_client_by_id(context.client_id)).root_dir)
end

--- The file that a buffer holds, if it holds one.
---@param buffer integer
---@return string?
function M.file_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  if vim.bo[buffer].buftype == "" and name ~= "" and not name:find("^%a[%w+.-]+://") then
    return vim.fs.normalize(name, { expand_env = false })
  end
end

---@param root string
---@param path string
---@return boolean
function M.holds(root, path)
  return vim.startswith(path .. "/", (root:gsub("/?$", "/", 1)))
end

--- A path from one of the server's reports, made absolute.
---@param project purlin.Project
---@param path string
---@return string
function M.absolute(project, path)
  return vim.fn.isabsolutepath(path) == 1 and path or vim.fs.joinpath(project.root, path)
end

---@return string
local function working_folder()
  return vim.fs.normalize(vim.fn.getcwd(), { expand_env = false })
end

--- The home folder, or one above it.
---@param folder string
---@return boolean
local function is_too_wide(folder)
  return M.holds(folder, vim.fs.normalize("~"))
end

--- The root for a buffer, unless the user has set `root_dir`.
---@param buffer integer
---@return string
function M.default_root(buffer)
  local file = M.file_of(buffer)
  local folder = file and vim.fn.isdirectory(file) == 0 and vim.fs.dirname(file) or file or vim.fn.getcwd()
  for _, marker in ipairs(ROOT_MARKERS) do
    local found = vim.fs.find(marker, { path = folder, upward = true })[1]
    if found then
      return vim.fs.dirname(found)
    end
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = "purlin" })) do
    if M.holds(client.root_dir, folder) then
      return client.root_dir
    end
  end
  -- As on the command line. From the file's own folder, a rename would not see the uses beside that folder.
  local working = working_folder()
  return M.holds(working, folder) and not is_too_wide(working) and working or folder
end

--- Whether opening one of its files is reason enough to index a folder. A library that a jump to a definition led
--- into is not, nor is all of the home folder for a script that lies there.
---@param root string
---@return boolean
function M.is_worked_in(root)
  if M.all[root] and M.all[root].is_used then
    return true
  elseif is_too_wide(root) then
    return false
  end
  local folder = working_folder()
  return M.holds(root, folder)
    or M.holds(folder, root)
    or vim.iter(vim.fn.argv()):any(function(argument)
      return M.holds(root, vim.fs.normalize(vim.fn.fnamemodify(argument, ":p"), { expand_env = false }))
    end)
end

---@param buffer integer
---@return string
function M.root_of(buffer)
  local root = vim.lsp.config.purlin.root_dir
  if type(root) == "function" then
    local choose = root
    root = nil
    choose(buffer, function(chosen)
      root = chosen
    end)
  end
  return root or M.default_root(buffer)
end

--- The project of the current buffer. For one without a file, that of a file on screen, else of the working folder.
---@return purlin.Project
function M.current()
  local windows = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr("#")) }
  for _, window in ipairs(vim.list_extend(windows, vim.api.nvim_tabpage_list_wins(0))) do
    local buffer = vim.api.nvim_win_get_buf(window)
    local root = vim.b[buffer].purlin_root or M.file_of(buffer) and M.root_of(buffer)
    if root then
      return M.at(root)
    end
  end
  return M.at(M.root_of(vim.api.nvim_get_current_buf()))
end

return M
