-- The game's tests. Run tickwire-test in this folder.
local test = require "tickwire.test"

local function join(server, name)
    return server:join { name = name, guest_key = name }
end

---Sends the event, and returns the session in which the client arrives.
local function travel(server, client, event, fields)
    local transfers = client:status().transfers
    client:send(event, fields)
    server:await(function()
        return client:status().transfers > transfers and client:player().Hero
    end)
    return client:status().session
end

local function bag_of(client)
    local bag = {}
    for entity in client:each "Item" do
        table.insert(bag, entity)
    end
    return bag
end

local function drop_gems(server, client, count)
    local world, at = server:world(client:status().session), server:player(client).Position
    for _ = 1, count do
        world:spawn { Position = at, Loot = { kind = "gem", power = 2 } }
    end
    server:step(10)
end

local function find_tile(client, letter)
    local _, map = client:each "Map" ()
    local stride, index = map.text:find "\n", map.text:find(letter, 1, true) - 1
    return { x = index % stride + 0.5, y = math.floor(index / stride) + 0.5 }
end

test("walls stop a hero", function(server)
    local ada = join(server, "Ada")
    ada:input { y = 1 }
    server:step(60)
    test.equal(server:player(ada).Position.y, 12.6, 0.11)
end)

test("a friend joins by the code, and chat reaches the town", function(server)
    local ada, bob, cy = join(server, "Ada"), join(server, "Bob"), join(server, "Cy")
    local code = travel(server, ada, "Create")
    ada:send("Say", { text = code })
    test.equal(server:await_event(bob, "Chat"), { name = "Ada", text = code })
    test.equal(travel(server, bob, "Join", { code = code:lower() }), code)

    cy:send("Join", { code = "wrong" })
    assert(server:await_event(cy, "Notice").text ~= "")
    assert(travel(server, cy, "Create") ~= code)
end)

test("a quick match brings strangers together, and the stairs bring them home", function(server)
    local ada, bob = join(server, "Ada"), join(server, "Bob")
    server:player(bob).Position = find_tile(bob, ">")
    local crypt = travel(server, ada, "Match")
    server:await(function() return bob:status().session == crypt end)

    server:world(crypt):all("Boss")[1].Position = { x = 30, y = 5 }
    server:player(ada).Position = find_tile(ada, ">")
    server:step(30)
    test.equal(ada:status().session, crypt)
    server:world(crypt):all("Boss")[1]:despawn()
    server:await(function() return not server:world(crypt) end)
    test.equal({ ada:status().session, bob:status().session }, { "default", "default" })
end)

test("a chest gives loot, and an ogre fells a hero for a while", function(server)
    local ada = join(server, "Ada")
    local world = server:world(travel(server, ada, "Create"))
    server:player(ada).Position = world:all("Monster")[1].Position
    ada:input { attack = true }
    server:await(function() return #bag_of(ada) == 1 end)

    ada:input {}
    server:player(ada).Position = world:all("Boss")[1].Position
    server:await(function() return ada:player().Fallen end)
    server:await(function() return not ada:player().Fallen end)
    test.equal(ada:player().Position, find_tile(ada, "<"), 1.1)
end)

test("loot that was carried home outlasts a crash, and sells for a rank", function(server)
    local ada = join(server, "Ada")
    travel(server, ada, "Create")
    drop_gems(server, ada, 9)
    server:save()
    travel(server, ada, "Leave")
    server:crash()

    ada = join(server, "Ada")
    test.equal(#bag_of(ada), 8)
    ada:send("Sell", { item = bag_of(ada)[1] })
    server:step(60)
    local _, board = ada:each "Board" ()
    test.equal(board.leaders, { { name = "Ada", gold = 20 } })
    test.equal(ada:player().Rank.place, 1)
end)

test("nobody sees or sells another's items", function(server)
    local ada = join(server, "Ada")
    drop_gems(server, ada, 1)
    local eve = join(server, "Eve")
    test.equal(#bag_of(eve), 0)
    eve:request("Sell", { item = eve:entity(bag_of(ada)[1]:id()) })
    server:step(10)
    test.equal(server:next_change(eve, { kind = "refused" }).reason, "that is not in your bag")
end)
