-- The files of an edit under review, and which of their hunks the user has rejected.

local diff = require("purlin.question.diff")
local text = require("purlin.text")

---@class purlin.Hunks
---@field files purlin.ReviewedFile[]
---@field rejected table<purlin.Hunk, true?>
---@field diffs table<purlin.Hunk, purlin.Row[]>
local Hunks = {}
Hunks.__index = Hunks

---@param files purlin.ReviewedFile[]
---@return purlin.Hunks
function Hunks.new(files)
  local diffs = {}
  for _, file in ipairs(files) do
    local filetype = vim.filetype.match({ filename = file.movedTo or file.path })
    for _, hunk in ipairs(file.hunks) do
      diffs[hunk] = diff.rows(hunk.diff, filetype)
    end
  end
  return setmetatable({ files = files, rejected = {}, diffs = diffs }, Hunks)
end

---@param file purlin.ReviewedFile
---@return string
local function heading(file)
  local fate = file.movedTo and " → " .. file.movedTo
    or not file.before and " (new)"
    or not file.after and " (deleted)"
  return text.line(file.path .. (fate or ""))
end

---@return purlin.Row[]
function Hunks:rows()
  local rows = {}
  for _, file in ipairs(self.files) do
    if #rows > 0 then
      table.insert(rows, { text = "" })
    end
    table.insert(rows, { text = heading(file), group = "PurlinPath", item = { file = file } })
    for index, hunk in ipairs(file.hunks) do
      local item, is_rejected = { file = file, hunk = hunk }, self.rejected[hunk]
      table.insert(rows, {
        text = (is_rejected and "[ ] hunk %d of %d, rejected" or "[x] hunk %d of %d"):format(index, #file.hunks),
        group = is_rejected and "PurlinWarning" or "PurlinGood",
        item = item,
        is_stop = true,
      })
      for _, row in ipairs(self.diffs[hunk]) do
        local faded = { text = row.text, group = "PurlinFaint", filetype = row.filetype }
        faded.gutter = row.gutter and { row.gutter[1], "PurlinFaint" }
        table.insert(rows, vim.tbl_extend("force", is_rejected and faded or row, { item = item }))
      end
    end
  end
  return rows
end

---@return (integer|string)[] rejected_ids
---@return integer total
function Hunks:tally()
  local ids, total = {}, 0
  for _, file in ipairs(self.files) do
    for _, hunk in ipairs(file.hunks) do
      total = total + 1
      ids[#ids + 1] = self.rejected[hunk] and hunk.id or nil
    end
  end
  return ids, total
end

---@return purlin.Key[]
function Hunks:keys()
  ---@param is_rejected true?
  ---@param is_for_file boolean
  local function marker(is_rejected, is_for_file)
    ---@param panel purlin.Panel
    return function(panel)
      local item = panel:item()
      if not item then
        return
      end
      local marked = (is_for_file or not item.hunk) and item.file.hunks or { item.hunk }
      for _, hunk in ipairs(marked) do
        self.rejected[hunk] = is_rejected
      end
      panel:redraw()
      for line = #panel.rows, 1, -1 do
        if (panel.rows[line].item or {}).hunk == marked[#marked] then
          return panel:move(1, line)
        end
      end
    end
  end
  return {
    { key = "a", does = "accept the hunk", hint = "a/r hunk", action = marker(nil, false) },
    { key = "r", does = "reject the hunk", action = marker(true, false) },
    { key = "A", does = "accept the file", hint = "A/R file", action = marker(nil, true) },
    { key = "R", does = "reject the file", action = marker(true, true) },
  }
end

return Hunks
