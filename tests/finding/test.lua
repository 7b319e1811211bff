local test = require "tickwire.test"

local function session_of(client)
    return client:status().session
end

local function await_closed(server, client, cause, reason)
    server:await(function() return server:state(client) == "closed" end)
    test.equal(client:status().cause, cause)
    assert(client:error():find(reason or "", 1, true), client:error())
    return client
end

local function refused(server, options, cause, reason)
    return await_closed(server, server:connect(options), cause, reason)
end

local function await_joined(server, ...)
    for _, client in ipairs { ... } do
        server:await(function() return server:state(client) ~= "connecting" end)
        test.equal(client:error(), "")
    end
end

local function list(server, request, ticket)
    server:step(10)
    return refused(server, { find = request, ticket = ticket }, "listed"):found()
end

local function names(entries)
    local all = {}
    for i, entry in ipairs(entries) do
        all[i] = entry.session
    end
    return all
end

local function open(server, label, settings)
    local host = server:join { find = { create = settings or {} }, guest_key = label }
    host:send("Label", { json = label })
    return host
end

local function ask(server, client, json)
    client:send("Find", { json = json })
    return server:await_event(client, "Found").text
end

-- Lists.

test("a list follows labels, players and the end of a session", function(server)
    test.equal(list(server, { list = {} }), {})
    local host = open(server, [=[{"title":"é \"\\\n\u001f","tags":[1.5,{"on":false},[]]}]=])
    server:join { find = { session = session_of(host) } }
    test.equal(list(server, { list = {} }), { {
        session = session_of(host), players = 2, max_players = 8,
        label = { title = 'é "\\\n\31', tags = { 1.5, { on = false }, {} } },
    } })
    test.equal(#list(server, { list = { title = 'é "\\\n\31' } }), 1)

    host:send("Label", { json = "null" })
    test.equal(list(server, { list = {} }), {})
    host:send("Label", { json = "{}" })
    test.equal(#list(server, { list = {} }), 1)
    host:send "End"
    test.equal(list(server, { list = {} }), {})
end)

test("a list is filtered and paged", function(server)
    local all = {}
    for level = 1, 4 do
        all[level] = session_of(open(server, ('{"level":%d}'):format(level), { seats = level }))
    end
    test.equal(names(list(server, { list = { level = { max = 3 } }, seats = 2 })), { all[3] })
    table.sort(all)
    test.equal(names(list(server, { list = {}, limit = 2, after = all[1] })), { all[2], all[3] })
end)

test("a crash leaves no label behind, and the code still works", function(server)
    local code = session_of(open(server, "{}"))
    test.equal(#list(server, { list = {} }), 1)
    server:save()
    server:crash()
    test.equal(list(server, { list = {} }), {})
    test.equal(session_of(server:join { find = { code = code } }), code)
end)

-- Codes.

test("a code leads to its session, and a wrong one makes no world", function(server)
    local host = server:join { find = { create = { map = "crypt" } } }
    local code = session_of(host)
    test.equal(host:found(), { { session = code } })
    local friend = server:join { find = { code = code:lower():gsub("...", "%0 ") .. "" } }
    test.equal(session_of(friend), code)
    test.equal(server:await_event(friend, "Map").name, "crypt")

    refused(server, { find = { code = "ZZZZZZ" } }, "not_found", "no session named ZZZZZZ")
    refused(server, { find = { session = "../x" } }, "not_found")
    refused(server, { session = "ZZZZZZ" }, "not_found")
    assert(not server:world "ZZZZZZ")
end)

test("a client resumes in the session that it found", function(server)
    local host = server:join { find = { create = {} } }
    local code = session_of(host)
    server:set_link(host, { offline = true })
    server:step(150)
    server:set_link(host, {})
    server:await(function() return host:status().welcomes == 2 end)
    test.equal(session_of(host), code)
end)

test("the game bounds what clients create", function(server)
    refused(server, { find = { create = { map = "town" } } }, "refused", "set map=town")
    refused(server, { find = { match = { god = true } } }, "refused", "set god=true")
    refused(server, { find = { match = {}, party_size = 2 } }, "other", "needs a 'party'")
    refused(server, { find = "{" }, "other", "not JSON")
    refused(server, { find = (" "):rep(1024) }, "other", "at most 1023 bytes")
end)

-- Matches.

test("only those who want the same are matched", function(server)
    local function queue(map, skill)
        return server:connect { find = { match = { map = map }, skill = skill }, timeout_ms = 2000 }
    end
    local ada, bob, cy = queue("cave", 0), queue("crypt", 0), queue("cave", 300)
    server:step(200)
    test.equal(ada:status().waiting, "waiting for a match")
    await_joined(server, ada, cy)
    test.equal(session_of(ada), session_of(cy))
    test.equal(server:await_event(cy, "Map").name, "cave")
    await_closed(server, bob, "not_found", "no match was found in time")
end)

test("a party waits for its members, and is not split", function(server)
    local member = { find = { match = {}, players = 3, party = "us", party_size = 2 } }
    local first = server:connect(member)
    local solo = server:connect { find = { match = {}, players = 3 } }
    server:step(30)
    local late = server:connect { find = { match = {}, players = 3 } }
    server:step(30)
    test.equal(server:state(first), "connecting")
    local second = server:join(member)
    await_joined(server, first, solo)
    test.equal({ session_of(first), session_of(solo) }, { session_of(second), session_of(second) })
    test.equal(server:state(late), "connecting")
end)

test("a smaller match starts when the wait is over", function(server)
    local ada = server:connect { find = { match = {}, min_players = 1, wait_seconds = 2 } }
    server:step(45)
    test.equal(server:state(ada), "connecting")
    await_joined(server, ada)
end)

test("one who has left, or asks twice, is not matched", function(server)
    local request = { match = {}, wait_seconds = 3 }
    local gone = server:connect { find = request }
    server:step(15)
    gone:close()
    server:step(15)
    local first = server:connect { find = request, guest_key = "ada" }
    server:step(15)
    refused(server, { find = request, guest_key = "ada" }, "not_found")
    await_closed(server, first, "replaced")
end)

-- A game's own requests.

test("a game lists, creates and resolves", function(server)
    local ada = server:join()
    open(server, '{"title":"mine"}')
    server:step(10)
    test.equal(ask(server, ada, '{"list":{}}'), "mine")
    local code = ask(server, ada, '{"create":{"map":"secret"}}')
    test.equal(ask(server, ada, ('{"code":"%s"}'):format(code:lower())), code)
    test.equal(ask(server, ada, '{"code":"ZZZZZZ"}'), "there is no session named ZZZZZZ")
end)

test("a game's party shares the queue with clients, and can leave it", function(server)
    local ada = server:join()
    local request = '{"match":{},"players":3,"party_size":2}'
    ada:send("Find", { json = request })
    server:step(10)
    ada:send "Cancel"
    local bob = server:join()
    bob:send("Find", { json = request })
    server:step(10)
    bob:close()
    server:step(10)
    assert(ask(server, ada, '{"match":{},"party":"a"}'):find "no 'party'")

    local solo = server:connect { find = { match = {}, players = 3 } }
    server:step(30)
    test.equal(server:state(solo), "connecting")
    local name = ask(server, ada, request)
    await_joined(server, solo)
    test.equal(session_of(solo), name)
end)

-- Tickets.

test("a ticket bounds where a player goes", { tickets = true }, function(server)
    local any = server:ticket { player = "ada", session = "*" }
    refused(server, { ticket = any, session = "nowhere" }, "not_found")
    test.equal(list(server, { list = {} }, any), {})
    local code = session_of(server:join { ticket = any, find = { create = {} } })
    refused(server, { ticket = any, find = { code = code } }, "ticket")

    local bound = server:ticket { player = "bob" }
    for _, request in ipairs { { code = code }, { create = {} }, { match = {} } } do
        refused(server, { ticket = bound, find = request }, "ticket", "only for the session")
    end
    test.equal(list(server, { list = {} }, bound), {})
    server:join { ticket = bound, find = { session = "default" } }
    refused(server, { find = { list = {} } }, "ticket")
    any = server:ticket { player = "cy", session = "*" }
    test.equal(session_of(server:join { ticket = any, session = code }), code)
end)

test("a ticket's skill overrides the client's", { tickets = true }, function(server)
    local function queue(player, claimed, data)
        return server:connect {
            ticket = server:ticket { player = player, session = "*", data = data },
            find = { match = {}, skill = claimed, skill_range = 0 },
        }
    end
    local liar, novice = queue("liar", 0, '{"skill":2000}'), queue("novice", 0)
    server:step(30)
    local expert = queue("expert", 2000)
    await_joined(server, liar, expert)
    test.equal(server:state(novice), "connecting")
end)
