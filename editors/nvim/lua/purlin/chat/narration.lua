-- A task's events, as lines of the transcript.

local buffers = require("purlin.buffers")
local entries = require("purlin.entries")
local notify = require("purlin.notify")
local quickfix = require("purlin.quickfix")
local reports = require("purlin.reports")
local server = require("purlin.server")
local summary = require("purlin.chat.summary")
local text = require("purlin.text")
local transcripts = require("purlin.chat.transcript")
local window = require("purlin.chat.window")

local M = {}

local OUTPUT_LINES = 12
local ENTRIES_LISTED = 6
local SUBJECT_WIDTH = 200

---@param project purlin.Project
---@param task purlin.Task
function M.task(project, task)
  local transcript = transcripts.of(project)
  transcript:part()
  transcript:add(task.task, "PurlinTask", "› ")
  for _, focus in ipairs(task.focus or {}) do
    transcript:add(summary.of_focus(project, focus), "PurlinFaint", "  ")
  end
  transcript:follow()
end

--- Lists the first entries, and puts all in the quickfix list.
---@param project purlin.Project
---@param title string
---@param found purlin.Entry[]
local function list(project, title, found)
  local transcript = transcripts.of(project)
  for _, entry in ipairs(vim.list_slice(found, 1, ENTRIES_LISTED)) do
    local line = text.line(("%s:%d %s"):format(entry.path, entry.line, entry.text), SUBJECT_WIDTH)
    transcript:add(line, entry.type and "PurlinWarning" or "PurlinFaint", "  ")
  end
  if #found > ENTRIES_LISTED then
    transcript:add(("and %d more in the quickfix list"):format(#found - ENTRIES_LISTED), "PurlinFaint", "  ")
  end
  if #found > 0 then
    quickfix.set(title, quickfix.items(project, found))
  end
end

---@type table<string, fun(event: purlin.Event, transcript: purlin.Transcript, project: purlin.Project)>
local narrators = {}

function narrators.text(event, transcript, project)
  local piece = event.text
  if project.run and not project.run.uses_model then
    -- The table of `/help` is too wide for the chat.
    piece = piece:gsub("\n  (/%S[^\n]-)  +", "\n%1\n    ")
  end
  transcript:continue(event.kind, piece)
end

narrators.reasoning = narrators.text

function narrators.heard(event, transcript)
  transcript:part()
  transcript:add(event.text, "PurlinTask", "› ")
end

function narrators.toolStarted(event, transcript)
  transcript:add(text.line(event.tool .. " " .. event.subject, SUBJECT_WIDTH), "PurlinFaint", "• ")
end

function narrators.toolFinished(event, transcript)
  if event.error then
    transcript:add(event.error:match("[^\n]*"), "PurlinError", "  ")
  end
end

function narrators.helper(event, transcript)
  local helper = event.helper
  local first_line = helper.detail:match("[^\n]*")
  if helper.status == "running" then
    local doing = first_line ~= "" and first_line or helper.title
    transcript:add(text.line(helper.id .. ": " .. doing, SUBJECT_WIDTH), "PurlinFaint", "  ")
  elseif helper.status == "done" then
    transcript:add(helper.id .. " done", "PurlinGood", "  ")
  elseif helper.status ~= "waiting" then
    transcript:add(("%s %s: %s"):format(helper.id, helper.status, first_line), "PurlinError", "  ")
  end
end

function narrators.filesChanged(event, transcript)
  transcript:add("changed " .. summary.of_paths(event.paths), "PurlinGood", "  ")
end

function narrators.commandFinished(event, transcript)
  local lines = event.output:find("%S") and text.lines((event.output:gsub("\27%[[%d;]*m", ""))) or {}
  local hidden = math.max(#lines - OUTPUT_LINES, 0)
  if hidden > 0 then
    transcript:add(("(%s not shown)"):format(text.count(hidden, "earlier line")), "PurlinFaint", "  ")
  end
  for index = hidden + 1, #lines do
    transcript:add(lines[index], nil, "  ")
  end
  local ending = event.exitCode and "exit " .. event.exitCode or "stopped"
  transcript:add(ending, event.exitCode == 0 and "PurlinGood" or "PurlinError", "  ")
end

function narrators.notice(event, transcript)
  transcript:add(event.message, event.loud and "PurlinError" or "PurlinWarning", "! ")
  if event.loud then
    notify.aside(event.message, true)
  end
end

function narrators.steps(event, transcript)
  for _, step in ipairs(event.steps) do
    local box = ({ done = "  [x] ", active = "  [>] " })[step.status] or "  [ ] "
    transcript:add(step.title, step.status == "active" and "PurlinStrong" or "PurlinFaint", box)
  end
end

function narrators.result(event, transcript, project)
  local digest = reports.digest(event.result.kind, event.result)
  if not digest then
    return
  end
  local is_the_answer = project.run and not project.run.uses_model and not event.result.planId
  if not is_the_answer then
    transcript:add(digest.summary, nil, "  ")
  end
  list(project, digest.title, digest.entries)
  if is_the_answer and #digest.entries > 0 then
    quickfix.open()
  end
end

--- Kinds that it does not know are ignored.
---@param project purlin.Project
---@param event purlin.Event
function M.event(project, event)
  if narrators[event.kind] then
    narrators[event.kind](event, transcripts.of(project), project)
  end
end

--- What a task is doing after an event, if the event tells.
---@param event purlin.Event
---@return string?
function M.activity(event)
  if event.kind == "download" then
    return ("downloading %s, %d%%"):format(event.model, math.floor(100 * event.done / math.max(event.total, 1)))
  end
  return ({ text = "writing", reasoning = "thinking", toolStarted = event.tool, toolFinished = "working" })[event.kind]
end

---@param project purlin.Project
---@param event purlin.Event Of kind `finished`.
function M.ending(project, event)
  local transcript = transcripts.of(project)
  local verdict, mark, group = summary.verdict(event)
  if not event.command then
    transcript:part()
    transcript:add(verdict, group, mark)
    local findings = vim.tbl_filter(function(finding)
      return finding.path ~= nil
    end, event.findings or {})
    list(project, "Findings", entries.of_remarks(findings, "W"))
    transcript:add(summary.of_usage(event), "PurlinFaint", "  ")
  elseif not event.ok then
    transcript:add(verdict, group, mark)
  end
  local unsaved = buffers.unsaved(project, event.changedFiles)
  if #unsaved > 0 then
    transcript:add("Not saved yet: " .. summary.of_paths(unsaved), "PurlinWarning", "  ")
  end
  for _, message in ipairs(event.unread or {}) do
    transcript:add("Too late for the model: " .. message, "PurlinWarning", "  ")
  end
  if not window.is_shown(project) then
    notify.aside(verdict, not event.ok)
  end
end

--- Replaces the transcript with the conversation that `/clear` or `/resume` has gone on to.
---@param project purlin.Project
---@param event purlin.Event
function M.start_over(project, event)
  local transcript = transcripts.of(project)
  transcript:clear()
  project.cost = 0
  local stored = event.command == "resume"
    and server.result(project, "purlin/session", { session = event.sessionId }, 5000)
  if stored then
    project.cost = stored.usage.costUsd or 0
    for _, message in ipairs(stored.messages) do
      transcript:part()
      if message.role == "user" then
        transcript:add(message.text, "PurlinTask", "› ")
      elseif message.role == "assistant" then
        transcript:continue("text", message.text)
      end
    end
  end
  transcript:part()
  transcript:add(event.reply, "PurlinFaint")
end

return M
