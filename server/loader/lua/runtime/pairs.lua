-- LuaJIT compiles a loop over `next` in a special form. In the version that Debian 12 has, giving
-- up that form while such a loop runs can end the loop early, or skip a key. With any other
-- iterator the form is never used.
local pairs, next = pairs, next

local function step(map, key)
    return next(map, key)
end

function _G.pairs(map) -- luacheck: ignore 122
    local iterator, state, first = pairs(map)
    return iterator == next and step or iterator, state, first
end
