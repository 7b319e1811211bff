-- The town: the lobby, with a merchant, the leaderboard, and stairs that lead to a quick match.
local tw = require "tickwire"
local items = require "items"
local map = require "map"
local travel = require "travel"

local town = {}

local MAP = [[
########################
##########.>>.##########
###..................###
#......................#
#..$$$.................#
#..........~~..........#
#.........~~~~....##...#
#.........~~~~....##...#
#..........~~..........#
#...##.................#
#...##......<..........#
#......................#
###..................###
########################
]]
local LEADERS = 8

tw.component("Board", { leaders = { { name = "string", gold = "u32" }, list = LEADERS } },
    { sync = "all" })
tw.component("Rank", { place = "u32" }, { sync = "owner" })
tw.event("Sell", { item = "entity" })

local Posting = tw.behaviour("Posting", { player = "entity" })

---best_score is safe to repeat, even after a crash has taken the town back in time.
---@param player table
local function post_score(player)
    local who = player.tw_player
    tw.store { "best_score", "gold", who.id, score = player.Hero.gold, value = who.name }.Posting =
        { player = player }
end

---@param reply table
function Posting:reply(reply)
    if not reply.ok then
        print("a score was not posted:", reply.error)
    elseif self.player then
        self.player.Rank = { place = reply.rows[1].rank }
    end
end

local Reading = tw.behaviour "Reading"

local function read_leaders()
    tw.store { "top", "gold", limit = LEADERS }.Reading = true
end

---@param reply table
function Reading.reply(_, reply)
    if not reply.ok then
        return print("the leaderboard was not read:", reply.error)
    end
    local leaders = {}
    for i, row in ipairs(reply.rows) do
        leaders[i] = { name = row.value, gold = row.score }
    end
    tw.single("Board").Board = { leaders = leaders }
end

tw.on("Sell", function(player, sell, _, request)
    if not player or tw.setting "place" ~= "town" then
        return tw.refuse(request, "the merchant is in the town")
    elseif not sell.item or not sell.item.Item or sell.item:target "ChildOf" ~= player then
        return tw.refuse(request, "that is not in your bag")
    end
    items.sell(player, sell.item)
    post_score(player)
    tw.answer(request)
end)

---@param player table
---@param at { x: number, y: number }
local function take_stairs(player, at)
    if map.tile(at.x, at.y) == ">" then
        travel.match(player)
    end
end

function town.setup()
    tw.system("read_leaders", { every = 30 }, read_leaders)
    tw.system("take_stairs", { "Position", without = "Travelling", every = 10 }, take_stairs)
end

function town.start()
    tw.spawn { Map = { text = MAP }, Board = true }
end

---@param player table
function town.join(player)
    if player.Hero.gold > 0 then
        post_score(player)
    end
end

return town
