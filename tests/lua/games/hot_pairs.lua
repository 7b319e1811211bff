-- Nested loops over `pairs`, run until LuaJIT has given up compiling the outer one.
local tw = require "tickwire"

local game = tw.game { name = "hot_pairs" }

local function back_to_the_interpreter(...) -- luacheck: ignore 212
    for _ = 1, 100 do end -- luacheck: ignore 542
end

function game.start()
    local rows = {}
    for i = 1, 6 do
        rows["row" .. i] = { 1, 2, 3 }
    end
    for _ = 1, 100000 do
        back_to_the_interpreter()
        local count = 0
        for _, row in pairs(rows) do
            for _ in pairs(row) do end -- luacheck: ignore 542
            count = count + 1
        end
        assert(count == 6, "a loop ended early")
    end
    print "passed"
end
