-- The order of `pairs` and `next` while a script starts, as a replay needs it.
local tw = require "tickwire"

local game = tw.game { name = "key_order" }

local function visit(map, action)
    local seen = {}
    for key, value in pairs(map) do
        seen[#seen + 1] = value
        if action then
            action(key)
        end
    end
    return table.concat(seen, " ")
end

function game.start()
    local first, second = tw.spawn(), tw.spawn()
    local map = { [second] = "i", b = "e", [true] = "g", [10] = "c", [first] = "h", [-1.5] = "a",
        [false] = "f", ["1"] = "d", [2] = "b" }
    assert(visit(map) == "a b c d e f g h i")
    assert(visit(map, function() assert(visit(map) == "a b c d e f g h i") end) == visit(map))
    assert(next(map) == -1.5 and next(map, "b") == false and next(map, second) == nil)
    assert(visit(map, function(key) map[key], map.b = nil, nil end) == "a b c d f g h i")
    assert(next(map) == nil and select("#", next(map)) == 1)
    assert(visit { "x", "y", "z" } == "x y z")
    print "passed"
end
