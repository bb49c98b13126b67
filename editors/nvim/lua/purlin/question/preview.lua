-- The preview of a rename, in which the user ticks the doubtful sites that are to be renamed too.

local entries = require("purlin.entries")
local notify = require("purlin.notify")
local panel = require("purlin.question.panel")
local projects = require("purlin.project")
local questions = require("purlin.question")
local quickfix = require("purlin.quickfix")
local text = require("purlin.text")

local M = {}

---@param site purlin.Site
---@return string
local function place(site)
  return ("%s:%d:%d"):format(site.path, site.line, site.column)
end

--- The name stands out, since a line may hold it twice.
---@param site purlin.Site
---@param located vim.quickfix.entry
---@param is_ticked boolean
---@return purlin.Row
local function site_row(site, located, is_ticked)
  local head = ("[%s] %s  "):format(is_ticked and "x" or " ", text.line(place(site)))
  local before = head .. text.line((located.text:sub(1, located.col - 1):gsub("^%s+", "")))
  local rest = text.line((located.text:sub(located.col):gsub("%s+$", "")))
  local spans = {
    { 0, #head, is_ticked and "PurlinGood" or "PurlinWarning" },
    { #before, #before + #rest:match("^#?[%w_$\128-\255]*"), "PurlinChangedText" },
  }
  return { text = before .. rest, spans = spans, item = site, is_stop = site.verdict ~= "resolved" }
end

--- The doubtful sites come first, since they are what there is to decide.
---@param plan purlin.Plan
---@param located vim.quickfix.entry[] One for each site.
---@param picked table<purlin.Site, boolean>
---@return purlin.Row[]
local function render(plan, located, picked)
  local doubtful, resolved, gaps = {}, {}, {}
  for index, site in ipairs(plan.sites) do
    if site.verdict == "resolved" then
      table.insert(resolved, site_row(site, located[index], true))
    else
      table.insert(doubtful, site_row(site, located[index], picked[site]))
      table.insert(doubtful, { text = "    " .. text.line(entries.doubt(site)), group = "PurlinFaint", item = site })
    end
  end
  for _, gap in ipairs(plan.coverage.gaps) do
    table.insert(gaps, { text = text.line(("    %s  %s"):format(gap.path, gap.message)), group = "PurlinFaint" })
  end

  local rows = {}
  for _, section in ipairs({
    { title = "Doubtful: tick those that are " .. plan.symbol.name, rows = doubtful },
    { title = "Not seen", rows = gaps },
    { title = "Resolved", rows = resolved },
  }) do
    if #section.rows > 0 then
      vim.list_extend(rows, #rows > 0 and { { text = "" } } or {})
      table.insert(rows, { text = text.line(section.title), group = "PurlinHeading" })
      vim.list_extend(rows, section.rows)
    end
  end
  return rows
end

--- Leaves the preview waiting, and shows a site in its file.
---@param project purlin.Project
---@param shown purlin.Panel
local function visit(project, shown)
  local site = shown:item()
  if site then
    shown:close()
    require("purlin.chat.window").visit(projects.absolute(project, site.path), site.line, site.column)
    notify.aside("the preview waits, :Purlin opens it.")
  end
end

---@param project purlin.Project
---@param plan purlin.Plan
---@param on_pick fun(pick: string[]) Not called if the user gives up.
function M.offer(project, plan, on_pick)
  local located, picked = quickfix.locate(project, plan.sites), {}

  ---@param is_ticked boolean
  ---@param is_for_all boolean
  local function ticker(is_ticked, is_for_all)
    ---@param shown purlin.Panel
    return function(shown)
      local site = shown:item()
      if not is_for_all and site and site.verdict == "resolved" then
        return notify.aside("a resolved site is always renamed.")
      end
      for _, marked in ipairs(is_for_all and plan.sites or { site }) do
        picked[marked] = is_ticked and marked.verdict ~= "resolved"
      end
      shown:redraw()
      shown:move(1)
    end
  end

  ---@param question purlin.Question
  ---@param is_unasked boolean
  local function open(question, is_unasked)
    local function rename()
      local sites = vim.tbl_filter(function(site)
        return picked[site]
      end, plan.sites)
      questions.answer(question, vim.tbl_map(place, sites))
    end
    local function give_up()
      questions.answer(question, nil)
    end
    local function go_to_site(shown)
      visit(project, shown)
    end
    panel.open(question, is_unasked, function()
      return render(plan, located, picked)
    end, {
      { key = "gy", does = "rename", hint = "gy rename", is_answer = true, action = rename },
      { key = "gn", does = "give up", hint = "gn give up", is_answer = true, action = give_up },
      { key = "a", does = "tick the site", hint = "a/r tick/untick", action = ticker(true, false) },
      { key = "r", does = "untick the site", action = ticker(false, false) },
      { key = "A", does = "tick all", hint = "A/R all", action = ticker(true, true) },
      { key = "R", does = "untick all", action = ticker(false, true) },
      { key = "<CR>", does = "go to the site", hint = "Enter look", action = go_to_site },
    })
  end

  questions.put(project, {
    title = ("Rename %s to %s"):format(plan.symbol.name, plan.newName),
    open = open,
    on_answer = function(pick)
      if pick then
        on_pick(pick)
      end
    end,
  })
end

return M
