-- Has a model say things that Neovim would obey in a file or a status line.

local editor = require("editor")

editor.start()
editor.run(function()
  vim.o.modeline = true
end)
editor.command("Purlin run what now?")
editor.expect_panel("echo ␛[2K␍hidden")
editor.press("gn")
editor.expect_chat("é␛]0;title␇␀ after", "vim: set shiftwidth=13:", "tokens in")

editor.run(function()
  vim.cmd("doautoall BufEnter")
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    vim.api.nvim_eval_statusline(vim.wo[window].winbar, { winid = window })
    assert(vim.bo[vim.api.nvim_win_get_buf(window)].shiftwidth ~= 13, "a modeline was obeyed")
  end
end)
editor.wait_until("!exists('g:obeyed')")
