-- A unified diff as rows of a panel: the code alone in the buffer, with its numbers and signs beside it.

local text = require("purlin.text")

local M = {}

local STYLES = {
  ["+"] = { gutter = "PurlinAdded", line = "PurlinAddedLine" },
  ["-"] = { gutter = "PurlinRemoved", line = "PurlinRemovedLine" },
  [" "] = { gutter = "LineNr" },
}

--- Marks the part in which two lines differ, unless they have next to nothing in common.
---@param old purlin.Row
---@param new purlin.Row
local function mark_difference(old, new)
  local shortest, head, tail = math.min(#old.text, #new.text), 0, 0
  while head < shortest and old.text:byte(head + 1) == new.text:byte(head + 1) do
    head = head + 1
  end
  while head + tail < shortest and old.text:byte(-tail - 1) == new.text:byte(-tail - 1) do
    tail = tail + 1
  end
  -- Whole words, which also keeps characters whole.
  head = #old.text:sub(1, head):gsub("[%w_\128-\255]+$", "")
  tail = #old.text:sub(#old.text - tail + 1):gsub("^[%w_\128-\255]+", "")
  if old.text:sub(1, head):find("%S") or tail > 1 then
    old.spans = { { head, #old.text - tail, "PurlinChangedText" } }
    new.spans = { { head, #new.text - tail, "PurlinChangedText" } }
  end
end

--- Pairs each run of removed lines with the added lines after it, if they are as many.
---@param rows purlin.Row[]
---@param signs string One character a row.
local function mark_differences(rows, signs)
  for first, removed, added in signs:gmatch("()(%-+)(%++)") do
    for offset = 0, #removed == #added and #removed - 1 or -1 do
      mark_difference(rows[first + offset], rows[first + #removed + offset])
    end
  end
end

---@param diff string
---@param filetype? string
---@return purlin.Row[]
function M.rows(diff, filetype)
  local rows, signs = {}, {}
  local old, new, old_left, new_left = 0, 0, 0, 0
  for _, line in ipairs(text.lines(diff)) do
    local sign = line == "" and " " or line:sub(1, 1)
    local old_start, old_count, new_start, new_count = line:match("^@@ %-(%d+),?(%d*) %+(%d+),?(%d*) @@")
    if old_start then
      old, old_left = tonumber(old_start), tonumber(old_count) or 1
      new, new_left = tonumber(new_start), tonumber(new_count) or 1
      if #rows > 0 and signs[#rows] ~= "?" then
        table.insert(rows, { text = "", gutter = { "    ⋮", "LineNr" } })
      end
    elseif STYLES[sign] and old_left + new_left > 0 then
      local gutter = { ("%5d %s "):format(sign == "-" and old or new, sign), STYLES[sign].gutter }
      table.insert(rows, { text = line:sub(2), gutter = gutter, line_group = STYLES[sign].line, filetype = filetype })
      signs[#rows] = sign
      if sign ~= "+" then
        old, old_left = old + 1, old_left - 1
      end
      if sign ~= "-" then
        new, new_left = new + 1, new_left - 1
      end
    else
      table.insert(rows, { text = line, group = "PurlinFaint" })
    end
    if #rows > 0 then
      signs[#rows] = signs[#rows] or "?"
    end
  end
  mark_differences(rows, table.concat(signs))
  return rows
end

return M
