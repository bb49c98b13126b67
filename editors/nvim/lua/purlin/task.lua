-- Runs tasks: streams their events into a scratch buffer, and puts their questions to the user.

local server = require("purlin.server")

local M = {}

---@type integer?
local transcript

--- The tasks that have not finished, by run id.
---@type table<string, vim.lsp.Client>
local running = {}

--- The conversation that the next task goes on with, by client id.
---@type table<integer, string>
local sessions = {}

---@return integer buffer
local function transcript_buffer()
  if not (transcript and vim.api.nvim_buf_is_loaded(transcript)) then
    transcript = vim.api.nvim_create_buf(false, true)
    vim.bo[transcript].filetype = "markdown"
  end
  return transcript
end

local function reveal_transcript()
  if vim.fn.bufwinid(transcript_buffer()) == -1 then
    vim.api.nvim_open_win(transcript_buffer(), false, { split = "below", win = -1, height = 15 })
  end
end

---@param text string
local function append(text)
  local buffer = transcript_buffer()
  vim.api.nvim_buf_set_text(buffer, -1, -1, -1, -1, vim.split(text, "\r?\n"))
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    if window ~= vim.api.nvim_get_current_win() then
      vim.api.nvim_win_set_cursor(window, { vim.api.nvim_buf_line_count(buffer), 0 })
    end
  end
end

---@param text string
local function append_line(text)
  local is_at_line_start = vim.api.nvim_buf_get_lines(transcript_buffer(), -2, -1, true)[1] == ""
  append((is_at_line_start and "" or "\n") .. text .. "\n")
end

---@param client vim.lsp.Client
---@param task string
function M.run(client, task)
  reveal_transcript()
  append_line("# " .. task)
  local run_id = next(running)
  if run_id and running[run_id] == client and not vim.startswith(task, "/") then
    return server.request(client, "purlin/queue", { runId = run_id, text = task }, function()
      append_line("Queued for the model's next turn.")
    end)
  end
  server.request(client, "purlin/run", { task = task, sessionId = sessions[client.id] }, function(run)
    running[run.runId] = client
  end)
end

function M.cancel()
  if vim.tbl_isempty(running) then
    return server.notify("no task is running.")
  end
  for run_id, client in pairs(running) do
    server.request(client, "purlin/cancel", { runId = run_id }, function()
      append_line("Stopping.")
    end)
  end
end

--- Handles `purlin/event`. Kinds that it does not know are for richer clients.
---@param client vim.lsp.Client
---@param event purlin.Event
function M.show_event(client, event)
  if event.kind == "text" then
    append(event.text)
  elseif event.kind == "toolStarted" then
    append_line(("- %s %s"):format(event.tool, event.subject))
  elseif event.kind == "toolFinished" and type(event.error) == "string" then
    append_line("  " .. event.error)
  elseif event.kind == "commandFinished" and event.output ~= "" then
    append_line(("```\n%s\n```"):format(vim.trim(event.output)))
  elseif event.kind == "notice" then
    append_line(event.message)
    if event.loud then
      server.notify(event.message, vim.log.levels.WARN)
    end
  elseif event.kind == "steps" then
    for _, step in ipairs(event.steps) do
      append_line(("- [%s] %s"):format(({ done = "x", active = ">" })[step.status] or " ", step.title))
    end
  elseif event.kind == "result" then
    local quickfix, result = require("purlin.quickfix"), event.result
    quickfix.show(
      client,
      result.symbol and result.symbol.name or "Symbols",
      quickfix.of_conflicts(result.conflicts or {}),
      quickfix.of_sites(result.sites or {}),
      quickfix.of_symbols(result.symbols or {}, "match"),
      quickfix.of_gaps(result.coverage.gaps)
    )
  elseif event.kind == "finished" then
    running[event.runId] = nil
    sessions[client.id] = event.sessionId
    for _, text in ipairs(event.unread or {}) do
      append_line("Not read: " .. text)
    end
    local ending = event.ok and "done." or event.error.message
    append_line(event.ok and "Done." or ending)
    server.notify(ending, event.ok and vim.log.levels.INFO or vim.log.levels.ERROR)
  end
end

--- Answers `purlin/approval`. Neovim runs it in a coroutine, so it can wait for any kind of picker.
---@param approval purlin.Approval
---@return { decision: "allow"|"always"|"deny" }
function M.approve(approval)
  reveal_transcript()
  local details = vim.trim(approval.diff or approval.command or approval.url)
  append_line(("```%s\n%s\n```"):format(approval.diff and "diff" or "sh", details))
  if approval.reason then
    append_line(approval.reason)
  end
  -- Deny comes first: the question may arrive in the middle of typing, and take a stray key.
  local choices = { "Deny", "Allow", approval.always and "Always allow " .. approval.always }
  local waiting = coroutine.running()
  vim.schedule(function()
    vim.cmd.redraw()
    vim.ui.select(choices, { prompt = approval.title .. "?" }, function(choice)
      assert(coroutine.resume(waiting, choice))
    end)
  end)
  local choice = coroutine.yield() or "Deny"
  return { decision = choice == "Deny" and "deny" or choice == "Allow" and "allow" or "always" }
end

return M
