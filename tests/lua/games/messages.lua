-- Uses requests, payloads, events that wait, profiles and spawn keys. The clients in Lua,
-- JavaScript and Python all play it.
local tw = require "tickwire"

local game = tw.game { name = "messages" }

tw.use "tw_profile"
tw.use "tw_spawn_key"
tw.component("Dart", { x = "float" }, { sync = "all", predicted = true })
tw.component("Pending", { request = "u64" })
tw.input("Keys", { jump = "bool" })
tw.event("Ask", { verb = "string", number = "u32" })
tw.event("Thrown", { dart = "entity" }, { after_state = true })

local verbs = {}

function verbs.double(_, number, request)
    assert(tw.answer(request, "Ask", { verb = "doubled", number = 2 * number }))
    assert(not tw.answer(request))
end

function verbs.later(_, _, request)
    tw.timer(0.1).Pending = { request = request }
end

function game.timer(timer)
    assert(tw.answer(timer.Pending.request))
end

function verbs.ignore() end

function verbs.download(player, size, request)
    assert(tw.send_payload(player, "map", ("\0\1\2\3\4\5\6"):rep(size):sub(1, size)))
    tw.send_payload_all("empty", "")
    tw.answer(request)
end

function verbs.throw(player, key, request)
    local dart = tw.spawn { Dart = { x = 5 }, tw_spawn_key = { player = player, key = key } }
    tw.answer(request, "Thrown", { dart = dart })
end

tw.on("Ask", function(player, ask, _, request)
    if verbs[ask.verb] then
        verbs[ask.verb](player, ask.number, request)
    else
        tw.refuse(request, "cannot " .. ask.verb)
    end
end)
