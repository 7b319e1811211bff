-- Run these with: tickwire-test
local test = require "tickwire.test"

test("a second of walking is 200 pixels", function(server)
    local ada = server:join()
    local start = server:player(ada).Position.x

    ada:input { x = 1 }
    server:await(function() return server:player(ada).Position.x > start end)
    local from = server:player(ada).Position.x
    server:step(30)
    test.equal(server:player(ada).Position.x - from, 200, 0.01)
end)

test("players see each other walk, even on a bad link", function(server)
    local ada, bob = server:join(), server:join { latency_ms = 150, loss_percent = 10 }
    local seen = bob:entity(ada:player():id())
    local start = seen.Position.y

    ada:input { y = 1 }
    server:await(function() return seen.Position.y > start + 100 end)
end)
