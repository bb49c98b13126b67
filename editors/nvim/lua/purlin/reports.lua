-- Each kind of report as a title, a sentence and a list.

local entries = require("purlin.entries")
local notify = require("purlin.notify")
local quickfix = require("purlin.quickfix")
local server = require("purlin.server")
local count = require("purlin.text").count

local M = {}

---@class purlin.Digest
---@field title string
---@field summary string
---@field entries purlin.Entry[]
---@field commands? string[] Shell lines. They go in the list, where they can be yanked.

---@param title string
---@param summary string
---@param ... purlin.Entry[]
---@return purlin.Digest
local function digest(title, summary, ...)
  return { title = title, summary = summary, entries = entries.join(...) }
end

---@param plan purlin.Plan
---@return purlin.Digest
local function of_plan(plan)
  local change = ("%s to %s"):format(plan.symbol.name, plan.newName or plan.signature)
  return digest(
    "Plan for " .. change,
    ("%s: %s in %s."):format(change, count(#plan.sites, "site"), count(#plan.plannedFiles, "file")),
    entries.of_remarks(plan.conflicts, "E"),
    entries.of_remarks(plan.unedited, "W"),
    entries.of_remarks(plan.warnings, "W"),
    entries.of_sites(plan.sites)
  )
end

--- By the `kind` of a task's result. `tests` is another view of an impact.
---@type table<string, fun(report: table): purlin.Digest>
local digests = { rename = of_plan, signature = of_plan }

function digests.symbols(report)
  return digest("Symbols", count(#report.symbols, "symbol") .. " found.", entries.of_symbols(report.symbols, "match"))
end

function digests.callers(report)
  local name = report.symbol.name
  local summary = ("%s is used at %s."):format(name, count(#report.sites, "site"))
  return digest("Callers of " .. name, summary, entries.of_sites(report.sites))
end

function digests.impact(report)
  local name = report.symbol.name
  local reach = ("%s and %s"):format(count(#report.affected, "symbol"), count(#report.tests, "test"))
  return digest(
    "Impact of " .. name,
    ("%s has %s, and reaches %s."):format(name, count(#report.sites, "site"), reach),
    entries.of_sites(report.sites),
    entries.of_symbols(report.affected, "affected"),
    entries.of_symbols(report.tests, "test")
  )
end

function digests.tests(report)
  local name = report.symbol.name
  local summary = ("%s is reached by %s."):format(name, count(#report.tests, "test"))
  local result = digest("Tests of " .. name, summary, entries.of_symbols(report.tests, "test"))
  result.commands = report.testCommands
  return result
end

function digests.missingImpls(report)
  return digest(
    "Missing implementations of " .. report.symbol.name,
    ("%s with members missing, %d complete."):format(count(#report.symbols, "type"), report.implemented),
    entries.of_symbols(report.symbols, function(symbol)
      return (symbol.evidence == "shape" and "alike, but lacks " or "lacks ") .. table.concat(symbol.missing, ", ")
    end)
  )
end

function digests.deadCode(report)
  local dead, exports = report.symbols, report.unreferencedExports
  return digest(
    "Dead code",
    ("%s, %s."):format(count(#dead, "dead symbol"), count(#exports, "unreferenced export")),
    entries.of_symbols(dead, "dead"),
    entries.of_symbols(exports, "exported, not used here")
  )
end

function digests.testGaps(report)
  return digest(
    "Test gaps",
    ("No test reaches %d of %s."):format(#report.symbols, count(report.functions, "function")),
    entries.of_symbols(report.symbols, function(symbol)
      return count(symbol.dependents, "dependent")
    end)
  )
end

function digests.verify(report)
  local doubts = #report.review + #report.unchecked
  return digest(
    "Change since " .. report.base,
    ("%s: %s left behind, %d to review."):format(report.verdict, count(#report.missed, "site"), doubts),
    entries.of_remarks(report.missed, "E"),
    entries.of_remarks(report.review, "W"),
    entries.of_gaps(report.unchecked)
  )
end

--- Nothing for a kind that has no list.
---@param kind string
---@param report table
---@return purlin.Digest?
function M.digest(kind, report)
  local result = digests[kind] and digests[kind](report)
  if result and kind ~= "verify" then
    vim.list_extend(result.entries, entries.of_gaps(report.coverage.gaps))
  end
  return result
end

--- Asks for a report, and shows it in the quickfix list.
---@param project purlin.Project
---@param kind string
---@param params table
function M.show(project, kind, params)
  server.request(project, "purlin/" .. (kind == "tests" and "impact" or kind), params, function(report)
    local result = assert(M.digest(kind, report))
    quickfix.show(project, result.title, result.entries, result.commands)
    notify.info(result.summary)
  end)
end

return M
