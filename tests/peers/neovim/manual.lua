-- Completion, health and help.

local editor = require("editor")

---@param line string
---@return string[]
local function completions(line)
  return editor.value(("getcompletion('%s', 'cmdline')"):format(line))
end

editor.start()
for line, expected in pairs({
  ["Purlin re"] = "rename",
  ["1,2Purlin ru"] = "run",
  ["Purlin /un"] = "/undo",
  ["Purlin run /secrets o"] = "off",
  ["Purlin impact Store."] = "Store.Get",
  ["Purlin run who calls basket.t"] = "basket.total",
  ["Purlin model ollama:s"] = "ollama:scripted",
}) do
  editor.wait_for(("%s for %s"):format(expected, line), function()
    return vim.list_contains(completions(line), expected)
  end)
end

local copy = vim.fn.tempname()
local help = vim.fn.readfile(vim.env.PURLIN_PLUGIN .. "/doc/purlin.txt")
vim.fn.mkdir(copy, "p")
vim.fn.writefile(help, copy .. "/purlin.txt")
vim.cmd.helptags(copy)
local tags = vim.fn.readfile(vim.env.PURLIN_PLUGIN .. "/doc/tags")
assert(vim.deep_equal(vim.fn.readfile(copy .. "/tags"), tags), "run `:helptags editors/nvim/doc`")

local topics = vim.tbl_map(function(name)
  return ":Purlin-" .. name
end, completions("Purlin "))
for link in table.concat(help, "\n"):gmatch("|([^%s|]+)|") do
  table.insert(topics, link)
end
editor.run(function(all)
  for _, topic in ipairs(all) do
    vim.cmd.help(topic)
    assert(vim.fn.getline("."):find("*" .. topic .. "*", 1, true), "no help for " .. topic)
  end
  vim.cmd.help("purlin")
  assert(vim.fn.expand("%:t") == "purlin.txt", "`:help purlin` went elsewhere")
end, topics)

---@param expected string
local function expect_health(expected)
  editor.command("checkhealth purlin")
  editor.wait_for(expected, function()
    return editor.shown("checkhealth"):find(expected, 1, true)
  end)
end

expect_health("Model: ollama:scripted")
assert(not editor.shown("checkhealth"):find("ERROR"), editor.shown("checkhealth"))

editor.run(function()
  vim.fn.mkdir(vim.env.PURLIN_HOME, "p")
  vim.fn.writefile({ '{"permisions": {}}' }, vim.env.PURLIN_HOME .. "/config.json")
end)
expect_health("config.json:1: unknown key")

editor.start({ cmd = { "absent-purlin", "lsp" } })
editor.command("Purlin dead-code")
editor.expect_notice("cannot find the program `absent-purlin`")
expect_health("cannot find the program")
