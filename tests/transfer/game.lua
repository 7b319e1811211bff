-- A game whose players are moved by the admin API's events, and which logs what happens to them.
local tw = require "tickwire"
local game = tw.game {
    name = "travel", tick_rate = 60, settings = { seats = 8, when_empty = "stay" },
    character = { "Purse", "Item", "Scroll" },
}

tw.component("Purse", { gold = "u32", favourite = "entity" }, { sync = "owner" })
tw.component("Item", { name = "string" })
tw.component("Scroll", { text = { "string", bytes = 60000 } })
tw.event("Order", { verb = "string", who = "string", to = "string", amount = "u32" })
tw.event "Fail"

local function named(name)
    local found
    for player, who in tw.each "tw_player" do
        found = who.name == name and player or found
    end
    return found
end

local function count_items(entity)
    local count = entity.Item and 1 or 0
    for _, child in ipairs(entity:sources "ChildOf") do
        count = count + count_items(child)
    end
    return count
end

local function describe(player)
    local purse = player.Purse
    return ("%s has %d gold, %d items and the %s"):format(player.tw_player.name, purse.gold,
        count_items(player), purse.favourite and purse.favourite.Item.name or "void")
end

local function give(parent, components)
    local child = tw.spawn(components)
    child:relate("ChildOf", parent)
    return child
end

function game.setup()
    game.max_players = tw.setting "seats"
end

function game.admit(who)
    if who.name == "checked" and not tw.login().reply then
        return tw.create_session { name = "default" }
    end
    return tw.session_name() == "private" and "invited guests only" or nil
end

function game.join(player)
    if not player.Purse then
        local bag = give(player, {})
        give(bag, { Item = { name = "rope" } })
        player.Purse = { gold = 100, favourite = give(bag, { Item = { name = "sword" } }) }
    end
    local login = tw.login()
    print(("join: %s, from %s"):format(describe(player), login.from or "outside"),
        login.reply and "after " .. login.reply.body or "")
end

function game.away(player) print("away:", player.tw_player.name) end
function game.back(player) print("back:", describe(player)) end

function game.depart(player, cause)
    print("depart:", player.tw_player.name, cause)
    if tw.setting "when_empty" == "end" and tw.count "tw_player" == 1 then
        tw.end_session()
    end
end

function game.reply(_, reply)
    print(reply.ok and "moved" or "not moved: " .. reply.error)
end

local verbs = {}

function verbs.move(_, order)
    local party = {}
    for name in order.who:gmatch "%S+" do
        party[#party + 1] = named(name)
    end
    tw.transfer(order.to, party)
end

function verbs.pay(player, order) player.Purse.gold = player.Purse.gold + order.amount end
function verbs.keep(player) player.tw_keep = true end
function verbs.despawn(player) player:despawn() end

function verbs.burden(player, order)
    for _ = 1, order.amount do
        give(player, { Scroll = { text = ("x"):rep(60000) } })
    end
end

-- Its tick lasts until the file "go" or "end" exists.
local Stall = tw.behaviour "Stall"

function verbs.stall() tw.timer(0).Stall = true end

function Stall.timer()
    print "stalls"
    repeat until io.open "go" or io.open "end"
    if io.open "end" then
        tw.end_session()
    end
end

function verbs.report(player, order)
    print(("report %d: %s."):format(order.amount, player and describe(player) or "nobody"))
end

tw.on("Order", function(_, order) verbs[order.verb](named(order.who), order) end)
tw.on("Fail", function() error "as ordered" end)
