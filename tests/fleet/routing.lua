-- A game that does as the admin API's events say, and logs what happens.
local ffi = require "ffi"
local tw = require "tickwire"
local game = tw.game {
    name = "routes", settings = { seats = 8 }, character = { "Purse" },
    client_sessions = { "create", "match" },
}

ffi.cdef "int kill(int process, int signal);"
local SIGSTOP = 19

tw.component("Purse", { gold = "u32" }, { sync = "owner" })
tw.component("Freezes", { process = "i32" })
tw.event("Order", { verb = "string", to = "string", amount = "u32" })
tw.message("Note", { text = { "string", bytes = 30000 } })
tw.event "Earn"

function game.setup()
    game.max_players = tw.setting "seats"
    tw.subscribe "news"
    tw.label { name = tw.session_name() }
end

function game.admit(who)
    print("admits " .. who.name)
end

function game.join(player)
    player.Purse = player.Purse or { gold = 0 }
    print(("%s came from %s with %d"):format(player.tw_player.name, tw.login().from or "outside",
        player.Purse.gold))
end

function game.leave(player)
    if player.Freezes then
        ffi.C.kill(player.Freezes.process, SIGSTOP)
    end
end

function game.reply(_, reply)
    print(reply.ok and "done " .. reply.body or "failed: " .. reply.error)
end

local verbs = {}

function verbs.move(order)
    local party = {}
    for player in tw.each "tw_player" do
        party[#party + 1] = player
    end
    party[1].Freezes = order.amount > 0 and { process = order.amount } or nil
    tw.transfer(order.to, party)
end

function verbs.create(order)
    tw.create_session { name = order.to, settings = { seats = order.amount } }
end

function verbs.send(order)
    for size = order.amount, order.amount + 1 do
        tw.send_session(order.to, "Note", { text = ("x"):rep(size) })
    end
end

-- Its tick lasts until the file "go" exists, and is the session's last.
local Ending = tw.behaviour "Ending"

function verbs.end_slowly() tw.timer(0).Ending = true end

function Ending.timer()
    print "in its last tick"
    repeat until io.open "go"
    tw.end_session()
end

function verbs.publish(order) tw.publish("news", "Note", { text = ("x"):rep(order.amount) }) end

tw.on("Order", function(_, order) verbs[order.verb](order) end)
tw.on("Earn", function(player) player.Purse.gold = player.Purse.gold + 1 end)

tw.on("Note", function(note, from)
    print(("a note of %d from %s"):format(#note.text, from.session))
end)
