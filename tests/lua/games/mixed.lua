local check = require "check"
local tw = require "tickwire"

local game = tw.game { name = "mixed", library = "counter_library" }

function game.start()
    check.equal(tw.setting("hidden"), "100")
    for _, counter in tw.each("Counter") do
        counter.step = 5
    end
end

tw.column_system("double", { "Counter", write = "Counter", after = "count" }, function(n, counters)
    for i = 0, n - 1 do
        counters[i].total = 2 * counters[i].total
    end
end)

tw.system("verify", { every = 2 }, function()
    local sum = 0
    for _, counter in tw.each("Counter") do
        sum = sum + counter.total
    end
    check.equal(sum, 2 * ((105 * 2 + 105) * 2))
    print("passed")
end)
