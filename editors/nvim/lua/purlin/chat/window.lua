-- The chat's column: a transcript above a prompt. A tab page shows the chat of one project at a time.

local projects = require("purlin.project")
local prompts = require("purlin.chat.prompt")
local questions = require("purlin.question")
local scratch = require("purlin.scratch")
local status = require("purlin.status")
local summary = require("purlin.chat.summary")
local text = require("purlin.text")
local transcripts = require("purlin.chat.transcript")

local M = {}

local WIDTH = { share = 0.4, least = 36, most = 80 }
local PROMPT_HEIGHT = { least = 2, most = 10 }

local group = vim.api.nvim_create_augroup("purlin.chat", {})

--- The window of this tab page that shows a part of the chat.
---@param part? { buffer: integer }
---@return integer?
local function window_of(part)
  local window = part and vim.fn.bufwinid(part.buffer) or -1
  return window ~= -1 and window or nil
end

---@param project purlin.Project
---@return boolean
function M.is_shown(project)
  return window_of(project.transcript) ~= nil
end

---@param project purlin.Project
function M.close(project)
  for _, part in pairs({ project.prompt, project.transcript }) do
    local window = window_of(part)
    if window == vim.api.nvim_get_current_win() then
      vim.cmd.stopinsert()
    end
    -- The last window cannot be closed, and gets an empty buffer.
    if window and not pcall(vim.api.nvim_win_close, window, true) then
      vim.fn.win_execute(window, "setlocal nowinfixbuf | enew")
    end
  end
end

--- The line above the prompt: what goes with the next message, else what has been sent and waits.
---@param project purlin.Project
---@return string
local function prompt_heading(project)
  if project.prompt.focus then
    return "With " .. summary.of_focus(project, project.prompt.focus[1])
  end
  local queued = project.run and project.run.queued or {}
  local first, others = queued[1] or project.backlog[1], #queued + #project.backlog - 1
  if not first then
    return ""
  end
  local more = others > 0 and (" (+%d)"):format(others) or ""
  return ("%s%s: %s"):format(queued[1] and "Next turn" or "After this task", more, first.task)
end

---@param project purlin.Project
local function refresh(project)
  if not (project.transcript and project.prompt and vim.api.nvim_buf_is_loaded(project.prompt.buffer)) then
    return
  end
  local name = text.for_bar(vim.fs.basename(project.root))
  local activity = status.of(project)
  local colour = #project.questions > 0 and "%#PurlinWarning#" or ""
  local cost = project.cost > 0 and (" · $%.2f"):format(project.cost) or ""
  for _, window in ipairs(vim.fn.win_findbuf(project.transcript.buffer)) do
    vim.wo[window][0].winbar = (" Purlin · %%<%s%%= %s%s "):format(name, colour, text.for_bar(activity))
    vim.wo[window][0].statusline = (" %%<%s%s"):format(text.for_bar(project.model or ""), cost)
  end

  local prompt = project.prompt
  local heading = prompt_heading(project)
  prompt:show_hint()
  for _, window in ipairs(vim.fn.win_findbuf(prompt.buffer)) do
    vim.wo[window][0].winbar = heading ~= "" and (" %s%%<"):format(text.for_bar(heading)) or ""
    vim.wo[window][0].statusline = " Enter sends · Ctrl-J new line"
    local lines = math.min(vim.api.nvim_win_text_height(window, {}).all, PROMPT_HEIGHT.most)
    local height = math.max(lines, PROMPT_HEIGHT.least) + (heading ~= "" and 1 or 0)
    if vim.w[window].purlin_height ~= height then
      vim.w[window].purlin_height = height
      vim.api.nvim_win_set_height(window, height)
    end
  end
end

--- Shows a place in a window that is not the chat's.
---@param file string
---@param line integer
---@param column integer In characters.
function M.visit(file, line, column)
  local windows = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr("#")) }
  local window = vim.iter(vim.list_extend(windows, vim.api.nvim_tabpage_list_wins(0))):find(function(candidate)
    return vim.bo[vim.api.nvim_win_get_buf(candidate)].buftype == "" and not vim.wo[candidate].winfixbuf
  end)
  if window then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd("topleft vnew")
  end
  vim.cmd("normal! m'")
  vim.cmd.buffer({ count = vim.fn.bufadd(file), mods = { hide = true, silent = true } })
  vim.bo.buflisted = true
  vim.fn.setcursorcharpos(line, column)
end

--- Goes to the file that the transcript's line starts with, else to the one under the cursor.
---@param project purlin.Project
---@return boolean is_found
local function visit_named_file(project)
  local listed = { vim.api.nvim_get_current_line():match("^%s*(.-):(%d+)") }
  local pointed = { vim.fn.expand("<cWORD>"):match("([^%s`'\"(),:]*[^%s`'\"(),:.]):?(%d*)") }
  for _, place in ipairs({ listed, pointed }) do
    local file = place[1] and projects.absolute(project, place[1])
    if file and vim.fn.filereadable(file) == 1 then
      M.visit(file, tonumber(place[2]) or 1, 1)
      return true
    end
  end
  return false
end

---@param project purlin.Project
local function set_up_buffers(project)
  local transcript, prompt = transcripts.of(project).buffer, prompts.of(project).buffer
  for _, buffer in ipairs({ transcript, prompt }) do
    scratch.map(buffer, "n", "q", "close the chat", function()
      M.close(project)
    end)
    vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
    vim.api.nvim_create_autocmd("BufWinLeave", {
      group = group,
      buffer = buffer,
      callback = vim.schedule_wrap(function()
        if not (window_of(project.transcript) and window_of(project.prompt)) then
          M.close(project)
        end
      end),
    })
  end
  vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI", "TextChangedP" }, {
    group = group,
    buffer = prompt,
    callback = function()
      refresh(project)
    end,
  })
  for _, key in ipairs({ "i", "a", "o", "I", "A" }) do
    scratch.map(transcript, "n", key, "type a message", function()
      M.enter(project, project.prompt.focus)
    end)
  end
  scratch.map(transcript, "n", "<CR>", "go to the file, or open the question", function()
    return visit_named_file(project) or questions.open_next(project)
  end)
  scratch.map(transcript, "n", "<C-c>", "stop the task", function()
    require("purlin.task").cancel(project)
  end)
end

--- Opens the chat, and leaves the cursor where it is.
---@param project purlin.Project
function M.show(project)
  if (window_of(project.transcript) and window_of(project.prompt)) or vim.fn.getcmdwintype() ~= "" then
    return
  end
  vim.tbl_map(M.close, projects.all)
  set_up_buffers(project)
  local width = math.min(math.max(math.floor(vim.o.columns * WIDTH.share), WIDTH.least), WIDTH.most)
  local above = scratch.window(project.transcript.buffer, false, { split = "right", win = -1, width = width })
  local below = scratch.window(project.prompt.buffer, false, { split = "below", win = above })
  vim.wo[above][0].winfixwidth = true
  vim.wo[above][0].breakindentopt = "list:-1"
  vim.bo[project.transcript.buffer].formatlistpat = [[^\s*\([-*•›?!✓✗]\|\d\+\.\)\s]]
  vim.wo[below][0].winfixwidth = true
  vim.wo[below][0].winfixheight = true
  refresh(project)
  project.transcript:follow()
end

--- Opens the chat, ready for typing.
---@param project purlin.Project
---@param focus? purlin.Focus[] Goes with the next message, in place of any that was to.
function M.enter(project, focus)
  M.show(project)
  local window = window_of(project.prompt)
  if window then
    project.prompt.focus = focus
    refresh(project)
    vim.api.nvim_set_current_win(window)
    vim.cmd("startinsert!")
  end
end

vim.api.nvim_create_autocmd("User", {
  group = group,
  pattern = "PurlinStatus",
  callback = function(event)
    refresh(projects.at(event.data.root))
  end,
})

-- `:quit` in the last file leaves Neovim, as it would without the chat, unless that would end a task or lose a draft.
vim.api.nvim_create_autocmd("QuitPre", {
  group = group,
  callback = function()
    local others = vim.tbl_filter(function(window)
      local is_floating = vim.api.nvim_win_get_config(window).relative ~= ""
      return not is_floating and not vim.b[vim.api.nvim_win_get_buf(window)].purlin_root
    end, vim.api.nvim_tabpage_list_wins(0))
    if #others ~= 1 or others[1] ~= vim.api.nvim_get_current_win() then
      return
    end
    for _, project in pairs(projects.all) do
      if window_of(project.prompt) and not project.run and project.prompt:text() == "" then
        M.close(project)
      end
    end
  end,
})

return M
