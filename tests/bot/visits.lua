-- A game that counts each character's logins, and tells a player what its login held.
local tw = require "tickwire"
local game = tw.game { name = "visits", character = { "Visits" } }

tw.component("Visits", { count = "u32", token = "string", version = "string" }, { sync = "owner" })
tw.event("Double", { number = "i32" })
tw.event "Misbehave"

function game.join(player)
    local login, count = tw.login(), player.Visits and player.Visits.count or 0
    player.Visits = { count = count + 1, token = login.token, version = login.client_version }
end

tw.on("Double", function(_, given, _, request)
    if given.number < 0 then
        return tw.refuse(request, "it is negative")
    end
    tw.answer(request, "Double", { number = 2 * given.number })
end)

tw.on("Misbehave", function(player) player:kick "behave" end)
