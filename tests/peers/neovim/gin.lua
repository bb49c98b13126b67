-- The steps that the scripts on gin share.

local editor = require("editor")

local M = {}

--- Ends on `ResponseWriter.Status`, with a call to it that exists only in a buffer.
---@param call? string
function M.start(call)
  editor.start()
  editor.type_in("logger.go", call or 'func typed(w ResponseWriter) (string, int) { return "é😀", w.Status() }')
  editor.edit("response_writer.go", [[^\t\zsStatus() int]])
end

return M
