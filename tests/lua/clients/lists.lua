local check = require "check"

local equal, fails = check.equal, check.fails

return function(connect, wait)
    local client = connect { predict = require "games.juggle" }
    local packed
    local function play(frames)
        for _ = 1, frames do
            client:input { held = { 9, 3 } }
            wait()
            for change in client:changes() do
                packed = change.kind == "event" and change.data or packed
            end
        end
    end

    play(120)
    local before = client:status()
    play(120)
    equal(client:status().predicted > before.predicted + 30, true)
    equal(client:status().corrections, before.corrections)
    equal(#client:player().Sack.things > 0, true)

    fails("has no element 4", function() client:send("Pack", { items = { {}, {}, {}, {} } }) end)
    local things = { { marks = { 5 } }, {} }
    assert(client:send("Pack", { things = things, friends = { client:player() } }))
    play(30)
    equal(#packed.items, 2)
    equal(#packed.items[1].marks + #packed.items[2].marks, 1)
    equal(packed.friends[1], client:player())
end
