autocmd BufNewFile,BufRead *.ntp,*.ntpm setlocal filetype=ntap
