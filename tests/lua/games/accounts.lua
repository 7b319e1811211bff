-- Logs its players' returns and departures, and has a few mistakes for tests to set off.
local tw = require "tickwire"

local game = tw.game { name = "accounts", settings = { errors = "stop" } }

tw.component("Purse", { gold = "u16" })
tw.event("Buy", { price = "u16" })

function game.setup()
    game.on_error = tw.setting("errors")
end

function game.admit(who)
    assert(who.id ~= "unchecked")
end

function game.join(player)
    player.Purse = { gold = 7 }
end

function game.back(player)
    print(player.tw_player.id, "resumed", tw.login().resumed)
end

function game.depart(player, cause)
    assert(cause ~= "failed", player.tw_player.id .. " has departed from a failed session")
    print(player.tw_player.id, cause, player.Purse.gold)
end

tw.on("Buy", function(player, order)
    player.Purse.gold = player.Purse.gold - order.price
end)

tw.observe("tw_keep", { add = function() error("nobody may be kept") end })

tw.system("doom", { "tw_player" }, function(player, who)
    if who.id == "doomed" then
        player:despawn()
    end
end)
