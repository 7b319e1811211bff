local test = require "tickwire.test"

local function fails(text, run)
    local succeeded, problem = pcall(run)
    assert(not succeeded and problem:find(text, 1, true), problem)
end

test("each step is one tick, also after a restart", function(server)
    server:join()
    for _ = 1, 2 do
        for _ = 1, 70 do
            local before = server:world():tick()
            server:step()
            test.equal(server:world():tick(), before + 1)
        end
        server:restart()
    end
end)

test("a player is transferred, and the empty session stops", function(server)
    local ada = server:join { guest_key = "ada" }
    server:player(ada).Bag.gems = { 1, 2 }
    ada:send "Enter"
    server:await(function() return server:next_change(ada, { kind = "transferred" }) end)
    server:await(function() return server:player(ada) end)
    local mine = ada:status().session
    assert(mine ~= "default" and server:world(mine))
    test.equal(server:player(ada).Bag.gems, { 1, 2 })
    test.equal(server:world():all "Bag", {})
    ada:close()
    server:await(function() return not server:world(mine) end)
end)

test("the store outlasts a crash, and the world since its save does not", function(server)
    for visit = 1, 3 do
        local ada = server:join()
        test.equal(#server:world():all "Stone", math.min(visit - 1, 1))
        server:world():spawn { Stone = true }
        if visit == 1 then
            server:save()
        end
        ada:send "Count"
        test.equal(server:await_event(ada, "Told").text, tostring(visit))
        server:crash()
        server:await(function() return server:state(ada) == "closed" end)
    end
end)

test("a test fills the store, and reads what the game wrote", function(server)
    local value = { names = { "a", "b" }, best = { 1.5 } }
    server:store { "set_score", "visits", "all", score = 41, value = value }
    local ada = server:join()
    ada:send "Count"
    test.equal(server:await_event(ada, "Told").text, "42")
    local row = server:store { "top", "visits" }[1]
    test.equal({ row.key, row.value, row.score, row.rank }, { "all", value, 42, 1 })
    test.equal(server:store { "get", "visits", "none" }[1].value, nil)
    fails("no action", function() server:store { "read", "visits", "all" } end)
end)

test("a request gives the change that ends it", function(server)
    local ada = server:join()
    test.equal(server:request(ada, "Echo", { text = "hi" }).data, { text = "hi" })
    test.equal(server:request(ada, "Echo").reason, "say something")
end)

test("each kind of answer has the daemon's outcome", function(server)
    local ada = server:join()
    for _, case in ipairs {
        { 200, "succeeded" }, { 404, "failed" }, { 503, "unknown" }, { 0, "failed" },
        { nil, "unknown" },
    } do
        ada:send "Ask"
        local call = server:await(server.next_call)
        test.equal({ call.method, test.from_json(call.body), call.headers },
            { "POST", { n = 1 }, { Tag = "x" } })
        if case[1] then
            call:answer(case[1])
        end
        test.equal(server:await_event(ada, "Told").text, case[2])
    end
end)

test("a call that is under way holds up no restart", function(server)
    server:join():send "Ask"
    server:await(server.next_call)
    server:restart()
    test.equal(#server:world():all "Bag", 1)
end)

test("the backend's message reaches 100 clients", function(server)
    local clients = {}
    for i = 1, 100 do
        clients[i] = server:connect()
    end
    server:join()
    server:send_message("default", "News", { text = "hello" })
    for _, client in ipairs(clients) do
        test.equal(server:await_event(client, "Told"), { text = "hello" })
    end
end)

test("a ticket gives its data, and is needed", { tickets = true }, function(server)
    local ada = server:join { ticket = server:ticket { player = "ada", data = "[1]" } }
    test.equal(ada:player().Bag.label, "[1]")
    fails("ticket", function() server:join() end)
end)

test("a link loses what it is told to", function(server)
    local ada = server:join()
    server:set_link(ada, { loss_percent = 50, latency_ms = 200 })
    for i = 1, 300 do
        server:player(ada).Bag.best.score = i
        server:step()
    end
    local status = ada:status()
    local sent = status.snapshots_lost + status.snapshots_received
    test.equal(status.snapshots_lost / sent, 0.5, 0.1)
    test.equal(status.round_trip_ms, 230, 50)
end)

test("every kind of field is written and read", function(server)
    local ada, world = server:join(), server:world()
    local stone = world:spawn { Stone = true }
    local bag = {
        gems = { 7 }, label = "é", friend = stone, turn = { x = 0, y = 1, z = 0, w = 0 },
        best = { score = -3, won = true },
    }
    local chest = world:spawn { Bag = bag }
    chest:set_parent(stone)
    local before = chest.Bag
    test.equal(before, bag)
    server:step()
    table.insert(chest.Bag.gems, 8)
    server:step(10)
    test.equal(before, bag)
    test.equal(ada:entity(chest:id()).Bag.gems, { 7, 8 })
    test.equal(chest:parent(), stone)
    chest.Bag = nil
    test.equal(chest.Bag, nil)
    stone:despawn()
    assert(not chest:alive() and not world:entity(stone:id()))
end)

test("misuse is an error that names the cause", function(server)
    local world = server:world()
    local function spawning(bag)
        return function() world:spawn { Bag = bag } end
    end
    fails("no component Bug", function() world:all "Bug" end)
    fails("Bag has no field gem", spawning { gem = 1 })
    fails("Bag.gems takes a list of up to 4", spawning { gems = { 1, 2, 3, 4, 5 } })
    fails("Bag.gems is of the type u8", spawning { gems = { 256 } })
    fails("Bag takes a table", spawning(3))
    fails("no message Told", function() server:send_message("default", "Told") end)
    fails("no session named x", function() server:send_message("x", "News") end)
    fails("no option loss", function() server:set_link(server:join(), { loss = 1 }) end)
    fails("no option nmae; there are address, ", function() server:join { nmae = "ada" } end)
    fails("server:join with a colon", function() server.join { name = "ada" } end)
    fails("server:world with a colon", function() server.world "x" end)
    local function matching(pattern)
        return function() server:next_change(server:join(), pattern) end
    end
    fails("no kind of change named evnet; there are spawned, ", matching { kind = "evnet" })
    fails("no field of a change named nmae", matching { nmae = "Told" })
    fails("a client and a pattern", matching "event")
    fails("not you", function() server:join { name = "banned" } end)
    fails("expected { 1, a = 2 }", function() test.equal({ 1 }, { 1, a = 2 }) end)
    fails("but got { 1, a = 2 }", function() test.equal({ 1, a = 2 }, { 1 }) end)
end)
