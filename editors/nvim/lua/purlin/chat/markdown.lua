-- Colours a model's Markdown line by line. It hides nothing, and an unclosed mark ends with its reply.

local highlight = require("purlin.highlight")

local M = {}

---@class purlin.Fence
---@field marks string
---@field language string
---@field line integer

---@param line string
---@param fence? purlin.Fence The code block that is open.
---@return boolean
local function is_fence(line, fence)
  if fence then
    return line:find("^%s*" .. fence.marks .. "`*%s*$") ~= nil
  end
  return line:find("^%s*```+[^`]*$") ~= nil
end

--- The parts of a line that stand out: the bytes of each, and its group.
---@param line string
---@param fence? purlin.Fence
---@return [integer, integer, string][]
function M.spans(line, fence)
  if is_fence(line, fence) then
    return { { 0, #line, "PurlinFaint" } }
  elseif fence then
    return {}
  elseif line:find("^#+ ") then
    return { { 0, #line, "PurlinHeading" } }
  end
  local spans = {}
  for pattern, group in pairs({ ["()`[^`]+`()"] = "PurlinCode", ["()%*%*[^*]+%*%*()"] = "PurlinStrong" }) do
    for first, after in line:gmatch(pattern) do
      table.insert(spans, { first - 1, after - 1, group })
    end
  end
  return spans
end

--- The code block that is open after a line. One that the line closes gets its language's colours.
---@param buffer integer
---@param number integer Of the line, from 1.
---@param line string
---@param fence? purlin.Fence
---@return purlin.Fence?
function M.fence_after(buffer, number, line, fence)
  if not is_fence(line, fence) then
    return fence
  elseif not fence then
    local marks, language = line:match("(`+)%s*(%w*)")
    return { marks = marks, language = language, line = number }
  end
  local filetype = vim.filetype.match({ filename = "code." .. fence.language }) or fence.language
  highlight.code(buffer, filetype, fence.line + 1, number - 1)
end

return M
