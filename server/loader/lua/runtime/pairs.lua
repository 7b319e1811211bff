-- LuaJIT runs a loop over its own `next` in a special form, with an index in place of the key. When
-- the compiler gives that form up in mid-loop, keys can be skipped: LuaJIT's issues 827 and 1510.
-- With any other iterator the form is never used. The bot's scripts run this file too.
local built_in = next

function _G.next(map, key) -- luacheck: ignore 122
    return built_in(map, key)
end

-- Before its rolling releases, LuaJIT could compile `next` to code that cuts a pointer to 32 bits,
-- and crashes: its issue 829.
if jit.arch == "x64" and jit.version_num < 20199 then
    jit.off(next)
end

-- `pairs` returns its first upvalue as the iterator.
debug.setupvalue(pairs, 1, next)
