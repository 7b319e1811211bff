local test = require "tickwire.test"

test("values are worked out as they are nested", function(server)
    local result = server:player(server:join()).Result
    assert(result.die >= 1 and result.die <= 1000000 and result.ticks > 0)
    test.equal(result, {
        sum = 15, nested = 2, limited = 7, root = 4, logic = true, far = 5, loops = 10000,
        joins = 1, ["end"] = '"); os.exit() --\\\n5', near = server:world():all "Stone"[1],
        die = result.die, ticks = result.ticks,
    })
end)

test("a lasting variable outlasts a restart", function(server)
    server:join()
    server:restart()
    test.equal(server:join():player().Result.joins, 2)
end)

test("an event is answered, and only its timer ends", function(server)
    local ada = server:join()
    ada:send("Say", { text = "hi" })
    test.equal(server:await_event(ada, "Say"), { text = "hi!" })
    local player = server:player(ada)
    local before = player["1st"].seconds
    server:step(15)
    test.equal(player["1st"].seconds - before, 0.5, 1e-4)
    server:step(20)
    assert(player:alive() and not player["1st"])
end)

test("a timer of a player who has left is dropped", function(server)
    local ada = server:join()
    ada:send "Say"
    server:await_event(ada, "Say")
    ada:close()
    server:step(60)
    test.equal(server:world():all "Stone", {})
    test.equal(#server:world():all "RuleTimer", 1)
end)
