-- "Rename with graph" and "Show change impact".

local buffers = require("purlin.buffers")
local quickfix = require("purlin.quickfix")
local server = require("purlin.server")

local M = {}

---@alias purlin.Subject lsp.TextDocumentPositionParams|{ symbol: string }

---@param number integer
---@param noun string
---@return string
local function count(number, noun)
  return ("%d %s%s"):format(number, noun, number == 1 and "" or "s")
end

--- The sites that a plan leaves alone, at the columns that they have once it is applied.
---@param plan purlin.RenamePlan
---@return purlin.Site[]
local function doubtful_sites(plan)
  local growth = vim.fn.strchars(plan.newName) - vim.fn.strchars(plan.symbol.name:match("[^.]*$"))
  local doubtful, shift, previous = {}, 0, nil
  for _, site in ipairs(plan.sites) do
    if not previous or previous.path ~= site.path or previous.line ~= site.line then
      shift = 0
    end
    if site.verdict == "resolved" then
      shift = shift + growth
    else
      table.insert(doubtful, vim.tbl_extend("force", site, { column = site.column + shift }))
    end
    previous = site
  end
  return doubtful
end

---@param client vim.lsp.Client
---@param plan purlin.RenamePlan
local function apply(client, plan)
  local change = ("%s to %s"):format(plan.symbol.name, plan.newName)
  if #plan.conflicts > 0 then
    quickfix.show(client, "Conflicts of renaming " .. change, quickfix.of_conflicts(plan.conflicts))
    return server.notify(("cannot rename %s: %s"):format(change, plan.conflicts[1].message), vim.log.levels.ERROR)
  end
  local stale = buffers.first_stale_file(plan.edit)
  if stale then
    local message = "%s changed while the rename was planned, so nothing was edited. Try again."
    return server.notify(message:format(stale), vim.log.levels.ERROR)
  end

  vim.lsp.util.apply_workspace_edit(plan.edit, client.offset_encoding)

  local doubtful, gaps = doubtful_sites(plan), plan.coverage.gaps
  local summary = ("renamed %s at %s in %s. `:wall` saves them."):format(
    change,
    count(#plan.sites - #doubtful, "site"),
    count(#plan.plannedFiles, "file")
  )
  if #doubtful + #gaps == 0 then
    return server.notify(summary)
  end
  quickfix.show(client, "To review after renaming " .. change, quickfix.of_sites(doubtful), quickfix.of_gaps(gaps))
  server.notify(("%s %s to review."):format(summary, count(#doubtful + #gaps, "place")), vim.log.levels.WARN)
end

--- Renames as one workspace edit, and lists what it could not be sure of.
---@param client vim.lsp.Client
---@param subject purlin.Subject
---@param new_name? string Asked for when missing.
function M.rename(client, subject, new_name)
  if new_name then
    local params = vim.tbl_extend("force", subject, { newName = new_name })
    return server.request(client, "purlin/renamePlan", params, function(plan)
      apply(client, plan)
    end)
  end
  local old_name = vim.fn.expand("<cword>")
  vim.ui.input({ prompt = "New name: ", default = old_name }, function(answer)
    answer = vim.trim(answer or "")
    if answer ~= "" and answer ~= old_name then
      M.rename(client, subject, answer)
    end
  end)
end

--- Lists the sites of a symbol, then what depends on it, then its tests.
---@param client vim.lsp.Client
---@param subject purlin.Subject
function M.impact(client, subject)
  ---@param impact purlin.Impact
  server.request(client, "purlin/impact", subject, function(impact)
    quickfix.show(
      client,
      "Impact of " .. impact.symbol.name,
      quickfix.of_sites(impact.sites),
      quickfix.of_symbols(impact.affected, "affected"),
      quickfix.of_symbols(impact.tests, "test"),
      quickfix.of_gaps(impact.coverage.gaps)
    )
    local summary = "%s has %s, and reaches %s and %s."
    server.notify(
      summary:format(
        impact.symbol.name,
        count(#impact.sites, "site"),
        count(#impact.affected, "symbol"),
        count(#impact.tests, "test")
      )
    )
  end)
end

return M
