-- A game that does to other sessions what its events say, and logs all that it hears.
local tw = require "tickwire"
local game = tw.game { name = "relay", settings = { mood = "calm" } }

tw.event("Order", { verb = "string", to = "string", mood = "string", count = "u32" })
tw.message("Note", { number = { "u32", min = 0, max = 5000 } })
tw.message("Large", { text = { "string", bytes = 70000 } })

local verbs = { subscribe = tw.subscribe, unsubscribe = tw.unsubscribe }

function verbs.create(to, order)
    tw.create_session { name = to, settings = { [order.mood] = "wild" } }
end

function verbs.send(to, order)
    for number = 1, order.count do
        tw.send_session(to, "Note", { number = number })
    end
end

function verbs.publish(to, order)
    tw.publish(to, "Note", { number = order.count })
end

function verbs.echo(to, order)
    tw.subscribe(to)
    verbs.publish(to, order)
end

function verbs.large(to)
    tw.send_session(to, "Large", { text = ("x"):rep(66000) })
end

tw.on("Order", function(_, order) verbs[order.verb](order.to, order) end)

function game.start()
    print("is", tw.setting "mood")
end

function game.reply(_, reply)
    if not reply.ok or reply.body ~= "" then
        print(reply.outcome, reply.error or reply.body)
    end
end

local last = 0

tw.on("Note", function(note, from)
    assert(from.topic or note.number == last + 1)
    last = note.number
    if from.topic or note.number == 1 or note.number == 3000 then
        print("heard", note.number, from.session, from.topic)
    end
end)
