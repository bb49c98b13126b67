-- What a user's configuration may call. Everything else is reached through `:Purlin`.

local M = {}

--- For a status line: what Purlin is doing in any project, or nothing.
---@return string
function M.status()
  local activities = {}
  for _, project in vim.spairs(require("purlin.project").all) do
    local activity = require("purlin.status").of(project)
    activities[#activities + 1] = activity ~= "" and "Purlin: " .. require("purlin.text").line(activity) or nil
  end
  return table.concat(activities, ", ")
end

return M
