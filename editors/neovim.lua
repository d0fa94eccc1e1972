vim.filetype.add({ extension = { puzzle = "puzzle" } })
vim.api.nvim_create_autocmd("FileType", {
  pattern = "puzzle",
  callback = function()
    vim.bo.commentstring = "// %s"
    vim.lsp.start({ name = "gridwright", cmd = { "gridwright", "lsp" } })
  end,
})
