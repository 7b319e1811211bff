-- Run these with: tickwire-test --game game.json
local test = require "tickwire.test"

local function drop(server, kind, x, y)
    return server:world():spawn { Position = { x = x, y = y }, Collectable = true, [kind] = true }
end

test("a magnet pulls coins until it wears off", function(server)
    local player = server:player(server:join())
    player.Position = { x = 500, y = 500 } -- the walls bring this back to the corner
    drop(server, "Magnet", 60, 40)
    server:await(function() return player.Magnetic end)
    local near = drop(server, "Collectable", 50, 40)
    server:step(30)
    assert(not near:alive())

    server:await(function() return not player.Magnetic end)
    near = drop(server, "Collectable", 50, 40)
    server:step(30)
    test.equal(near.Position, { x = 50, y = 40 })
end)

test("the thirtieth coin wins the round", function(server)
    local ada, bob = server:join(), server:join()
    server:player(ada).Score.coins = 30
    server:player(bob).Score.coins = 20
    local winner = bob:entity(ada:player():id())
    test.equal(server:await_event(bob, "Won"), { round = 1, winner = winner })
    assert(server:player(bob).Score.coins < 20)
end)
