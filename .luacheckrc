std = "luajit"
max_line_length = 100
files["examples/lua/main.lua"].std = "+love"
files["examples/lua/conf.lua"].std = "+love"
files["examples/starter/love"].std = "+love"
