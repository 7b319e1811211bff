-- Runs nested loops over tables until LuaJIT has given up compiling the outer one.
local bags = { ada = { 5, 1 }, bob = { 2, 2 }, cy = { 1, 3 }, dee = { 4, 2 } }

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
