-- A game with a number in its world, in each character and in the store, which orders change.
local tw = require "tickwire"
local game = tw.game {
    name = "vault", tick_rate = 20, settings = { hangs = "no" }, character = { "Purse" },
}

tw.component("Purse", { gold = "u32" })
tw.component("Vault", { gold = "u32" })
tw.component("Scroll", { text = { "string", bytes = 60000 } })
tw.event("Order", { verb = "string", amount = "u32" })

local function total(component)
    local sum = 0
    for _, each in tw.each(component) do
        sum = sum + each.gold
    end
    return sum
end

function game.restore()
    while tw.setting "hangs" == "yes" do end -- luacheck: ignore 563 542
    print(("restored with %d gold and %d scrolls"):format(total "Vault", tw.count "Scroll"))
end

function game.join(player)
    player.Purse = player.Purse or { gold = 0 }
    print(("%s came with %d gold"):format(player.tw_player.name, player.Purse.gold))
end

function game.reply(_, reply)
    print(reply.ok and "stored " .. reply.rows[1].score or "not stored: " .. reply.error)
end

local verbs = {}

function verbs.deposit(amount) tw.spawn { Vault = { gold = amount } } end
function verbs.store(amount) tw.store { "add_score", "gold", "all", score = amount } end

function verbs.pay(amount)
    for player in tw.each "tw_player" do
        player.Purse.gold = player.Purse.gold + amount
    end
end

function verbs.write(amount)
    for _ = 1, amount do
        tw.spawn { Scroll = { text = ("x"):rep(59999) } }
    end
end

tw.on("Order", function(_, order)
    verbs[order.verb](order.amount)
    print(("did %s %d"):format(order.verb, order.amount))
end)
