local test = require "tickwire.test"
local whist = require "whist"

local function read(client, component)
    local entity = client:single(component)
    return entity and entity[component]
end

local function login(server, name)
    return server:join { name = name, guest_key = name }
end

local function await_lobby(server, client)
    server:await(function() return read(client, "Lobby") and read(client, "Member").rating > 0 end)
    return client
end

local function await_phase(server, client, phase)
    server:await(function() return (read(client, "Match") or {}).phase == phase end)
    return read(client, "Match")
end

-- "answered", or the reason why not.
local function ask(server, client, event, fields)
    local change = server:request(client, event, fields)
    return change.reason or change.kind
end

local function id_of(server, client)
    return server:player(client).tw_player.id
end

local function scores(server)
    local by_name = {}
    for _, row in ipairs(server:store { "top", "ratings" }) do
        by_name[row.value] = row.score
    end
    return by_name
end

-- Ada and Bob in a ranked match. It gives them in the order in which they play.
local function start_match(server)
    local ada = await_lobby(server, login(server, "Ada"))
    local bob = await_lobby(server, login(server, "Bob"))
    ada:request "Queue"
    test.equal(ask(server, bob, "Queue"), "answered")
    await_phase(server, bob, "turn")
    if await_phase(server, ada, "turn").turn == read(ada, "Hand").seat then
        return ada, bob
    end
    return bob, ada
end

local function name_of(client)
    return read(client, "Match").seats[read(client, "Hand").seat].name
end

local function play_to_the_end(server, first, second)
    while read(first, "Match").phase ~= "over" do
        for _, client in ipairs { first, second } do
            local m, hand = read(client, "Match"), read(client, "Hand")
            if m.phase == "turn" and m.turn == hand.seat then
                local card = whist.choices(hand.cards, m.seats[3 - m.turn].played, m.trump)[1]
                test.equal(ask(server, client, "Play", { card = card }), "answered")
            end
        end
        server:step(5)
    end
    return read(first, "Match")
end

test("one must follow suit, and a trump beats other suits", function()
    local club_8, club_ace, diamond_8, diamond_9, spade_8 = 8, 14, 24, 25, 40
    test.equal(whist.objection({ club_8, diamond_8 }, club_8, diamond_9), "You must play a diamond")
    test.equal(whist.choices({ club_8, spade_8 }, diamond_9, 0), { spade_8, club_8 })
    assert(whist.beats(diamond_9, diamond_8, 0) and whist.beats(diamond_8, club_ace, 1))
    assert(not whist.beats(diamond_8, diamond_9, 1) and not whist.beats(diamond_9, club_8, 2))
end)

test("a wrong play is refused with its reason", function(server)
    local first, second = start_match(server)
    local play = { card = read(second, "Hand").cards[1] }
    test.equal(ask(server, second, "Play", play), "It is not your turn")
    test.equal(ask(server, first, "Play", play), "You do not hold that card")
    test.equal(ask(server, first, "Queue"), "You cannot look for a match now")
end)

test("four tricks win a match, which moves the ratings", function(server)
    local first, second = start_match(server)
    local m = play_to_the_end(server, first, second)
    local winner, loser = m.seats[m.turn], m.seats[3 - m.turn]
    test.equal({ m.ending, winner.tricks }, { "tricks", 4 })
    test.equal(ask(server, first, "Leave"), "answered")
    await_lobby(server, first)
    server:await(function() return #read(first, "Lobby").leaders > 0 end)
    test.equal(read(first, "Lobby").leaders,
        { { name = winner.name, rating = 1016 }, { name = loser.name, rating = 984 } })
end)

test("neither the opponent nor a spectator is sent a hand or the stock", function(server)
    local first, second = start_match(server)
    local eve = await_lobby(server, login(server, "Eve"))
    local session = server:await(function() return read(eve, "Lobby").matches[1] end).session
    test.equal(ask(server, eve, "Watch", { session = session }), "answered")
    await_phase(server, eve, "turn")
    test.equal(ask(server, eve, "Play", { card = 8 }), "You have no seat here")

    -- A hidden card changes places with one in the stock. Only its holder gets any byte of that.
    local function received(client) return client:bytes_of "Hand" + client:bytes_of "Match" end
    local before = { received(first), received(second), received(eve) }
    local world = server:world(session)
    local cards = world:entity(first:single("Hand"):id()).Hand.cards
    local stock = world:all("Match")[1].Match.stock
    cards[1], stock[1] = stock[1], cards[1]
    server:step(20)
    assert(received(first) > before[1])
    test.equal({ received(second), received(eve) }, { before[2], before[3] })

    play_to_the_end(server, first, second)
    test.equal(eve:bytes_of "Hand", 0)
end)

test("the queue pairs players of similar rating, and can be left", function(server)
    local clients = {}
    for i, score in ipairs { 0, 900, 40, 10 } do
        local visit = login(server, "player " .. i)
        server:store { "set_score", "ratings", id_of(server, visit), score = score, value = "" }
        visit:close()
        server:step(5)
        clients[i] = await_lobby(server, login(server, "player " .. i))
    end
    clients[4]:request "Queue"
    clients[4]:send "Cancel"
    server:step(5)
    for i = 1, 3 do
        clients[i]:request "Queue"
    end
    local seats = await_phase(server, clients[1], "turn").seats
    test.equal(seats[1].rating + seats[2].rating, 1000 + 1040)
    assert(clients[2]:single "Lobby" and clients[4]:single "Lobby")
end)

test("a friend joins by a code, and their match is not rated", function(server)
    local ada = await_lobby(server, login(server, "Ada"))
    local bob = await_lobby(server, login(server, "Bob"))
    assert(ask(server, bob, "Enter", { code = "AAAAAA" }):find "AAAAAA")
    ask(server, ada, "Host")
    await_phase(server, ada, "waiting")
    ask(server, bob, "Enter", { code = ada:status().session })
    await_phase(server, bob, "turn")
    ask(server, ada, "Leave")
    test.equal(await_phase(server, bob, "over").turn, 2)
    server:step(10)
    test.equal(scores(server), {})
end)

test("the clock plays twice, and then ends the match", { settings = { turn_seconds = 1 } },
    function(server)
        local m = await_phase(server, start_match(server), "over")
        test.equal({ m.ending, m.seats[3 - m.turn].missed }, { "time", 3 })
    end)

test("a player comes back to their seat, unless they quit", function(server)
    local first, second = start_match(server)
    local hand, name = read(first, "Hand"), name_of(first)
    local function is_away() return read(second, "Match").seats[hand.seat].away end
    server:set_link(first, { offline = true })
    server:await(is_away)
    server:set_link(first, {})
    server:await(function() return not is_away() end)

    first = login(server, name)
    await_phase(server, first, "turn")
    test.equal(read(first, "Hand"), hand)

    first:close()
    local m = await_phase(server, second, "over")
    test.equal({ m.ending, m.turn }, { "left", 3 - hand.seat })
end)

test("a match that a crash has undone is not rated again", function(server)
    local first, second = start_match(server)
    local session, loser, winner = first:status().session, name_of(first), name_of(second)
    ask(server, first, "Leave")
    test.equal(read(await_lobby(server, first), "Member").rating, 984)

    server:crash() -- back to the deal, and this time the other one gives up
    second = login(server, winner)
    await_phase(server, second, "turn")
    ask(server, second, "Leave")
    server:await(function() return not server:world(session) end)
    test.equal(scores(server), { [winner] = 16, [loser] = -16 })
end)

test("a match that a crash interrupts is still rated", { settings = { turn_seconds = 1 } },
    function(server)
        start_match(server)
        server:crash()
        server:await(function() return scores(server).Ada end)
        local after = scores(server)
        test.equal({ math.abs(after.Ada), after.Ada + after.Bob }, { 16, 0 })
    end)
