-- Runs nested loops over tables until LuaJIT has given up compiling the outer one.
local bags = { ada = { 5, 1 }, bob = { 2, 2 }, cy = { 1, 3 }, dee = { 4, 2 } }

-- Whether a compiled `next` crashes depends on the choice of registers, so see that there is none.
if jit.arch == "x64" and jit.version_num < 20199 then
    local _, built_in = debug.getupvalue(next, 1)
    local recorded = {}
    local function note(_, called) recorded[called] = true end
    local function is_empty(map) return not next(map) end
    jit.attach(note, "record")
    for _ = 1, 1000 do
        is_empty(bags)
    end
    jit.attach(note)
    assert(recorded[is_empty] and not recorded[built_in], "the built-in next was compiled")
end

local LOOPS = [[
    local bags = ...
    local function leave_the_trace(...)
        for _ = 1, 80 do end
    end
    for _ = 1, 100000 do
        leave_the_trace()
        local coins = 0
        for _, bag in ITERATOR(bags) do
            for _, purse in ITERATOR(bag) do
                coins = coins + purse
            end
        end
        assert(coins == 20, "a loop over ITERATOR skipped a key")
    end
]]

for _, iterator in ipairs { "pairs", "next, " } do
    assert(load((LOOPS:gsub("ITERATOR", iterator))))(bags)
end
assert(pairs(bags) == next)
