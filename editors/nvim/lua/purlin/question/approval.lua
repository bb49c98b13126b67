-- Answers `purlin/approval`: an edit hunk by hunk, a command or a fetch as a whole.

local Hunks = require("purlin.question.hunks")
local diff = require("purlin.question.diff")
local notify = require("purlin.notify")
local panel = require("purlin.question.panel")
local questions = require("purlin.question")
local text = require("purlin.text")
local transcript = require("purlin.chat.transcript")

local M = {}

---@class purlin.Review
---@field approval purlin.Approval
---@field hunks? purlin.Hunks
---@field comment? string

---@param review purlin.Review
---@return purlin.Row[]
local function render(review)
  local approval = review.approval
  local rows = panel.rows(approval.reason, { group = "PurlinWarning" })
  if review.hunks then
    vim.list_extend(rows, review.hunks:rows())
  elseif approval.diff then
    vim.list_extend(rows, diff.rows(approval.diff))
  elseif approval.command then
    vim.list_extend(rows, panel.command_rows(approval.command))
  else
    vim.list_extend(rows, panel.rows(approval.url or approval.title))
  end
  if approval.always or review.comment then
    table.insert(rows, { text = "" })
  end
  vim.list_extend(rows, panel.rows(review.comment and "Comment: " .. review.comment, { group = "PurlinTask" }))
  vim.list_extend(
    rows,
    panel.rows(approval.always and "ga always allows " .. approval.always, { group = "PurlinFaint" })
  )
  return rows
end

---@param review purlin.Review
---@param question purlin.Question
---@return purlin.Key[]
local function keys(review, question)
  ---@param decision "allow"|"always"|"deny"
  local function decider(decision)
    return function()
      local rejected = review.hunks and decision ~= "deny" and review.hunks:tally() or {}
      if decision == "always" and #rejected > 0 then
        return notify.aside("a rule would allow the rejected hunks too. gy applies the others.", true)
      end
      questions.answer(question, { decision = decision, rejected = rejected[1] and rejected, comment = review.comment })
    end
  end
  ---@param shown purlin.Panel
  local function comment(shown)
    vim.ui.input({ prompt = "Comment for the model: ", default = review.comment }, function(typed)
      if typed then
        review.comment = typed:find("%S") and vim.trim(typed) or nil
        shown:redraw()
        vim.api.nvim_echo({}, false, {})
      end
    end)
  end

  local yes = review.approval.kind == "edit" and "gy apply" or "gy allow"
  local all = {
    { key = "gy", does = "allow", hint = yes, is_answer = true, action = decider("allow") },
    { key = "gn", does = "deny", hint = "gn deny", is_answer = true, action = decider("deny") },
  }
  vim.list_extend(all, review.hunks and review.hunks:keys() or {})
  table.insert(all, { key = "c", does = "comment", hint = "c comment", action = comment })
  if review.approval.always then
    table.insert(all, { key = "ga", does = "always allow", is_answer = true, action = decider("always") })
  end
  return all
end

---@param review purlin.Review
---@param answer { decision: string, rejected?: table, comment?: string }
---@return string
local function account(review, answer)
  local said = ({ allow = "allowed", always = "always allowed", deny = "denied" })[answer.decision]
  if answer.rejected then
    local _, total = review.hunks:tally()
    said = ("accepted %d of %s"):format(total - #answer.rejected, text.count(total, "hunk"))
  end
  return answer.comment and ("%s: %s"):format(said, answer.comment) or said
end

---@param project purlin.Project
---@param approval purlin.Approval
---@return table answer
function M.handle(project, approval)
  ---@type purlin.Review
  local review = { approval = approval, hunks = approval.files and approval.files[1] and Hunks.new(approval.files) }
  transcript.of(project):add(approval.title, "PurlinWarning", "? ")
  local answer = questions.await(project, approval, function(question, is_unasked)
    panel.open(question, is_unasked, function()
      return render(review)
    end, keys(review, question))
  end)
  if not answer then
    return { decision = "unanswered" }
  end
  transcript.of(project):add(account(review, answer), "PurlinFaint", "  ")
  return answer
end

return M
