-- The lobby: the leaderboard, the running matches, and the ways into a match.
local tw = require "tickwire"
local ratings = require "ratings"
local travel = require "travel"

local lobby = {}

local ROWS = 8

tw.component("Lobby", {
    leaders = { { name = "string", rating = "i32" }, list = ROWS },
    matches = { { session = "string", title = { "string", bytes = 140 } }, list = ROWS },
}, { sync = "all" })

-- Each of these is on a call, and takes its reply.
local Leaders = tw.behaviour "Leaders"
local Matches = tw.behaviour "Matches"
local Rating = tw.behaviour("Rating", { player = "entity" })

tw.event "Queue"
tw.event "Cancel"
tw.event "Host"
tw.event("Enter", { code = "string" })
tw.event("Watch", { session = "string" })

---@param player table
local function read_rating(player)
    tw.store { "get", "ratings", player.tw_player.id }.Rating = { player = player }
end

tw.system("refresh", { with = "Lobby", every = 40 }, function()
    tw.store { "top", "ratings", limit = ROWS }.Leaders = true
    tw.find { list = {}, limit = ROWS }.Matches = true
    for player, member in tw.each "Member" do
        if member.rating == 0 then -- the first try has failed
            read_rating(player)
        end
    end
end)

function Rating:reply(reply)
    if reply.ok and self.player then
        local member, row = self.player.Member, reply.rows[1]
        member.rating, member.rank = ratings.of(row), row.rank or 0
    end
end

function Leaders.reply(_, reply)
    local leaders = {}
    for i, row in ipairs(reply.rows) do
        leaders[i] = { name = row.value, rating = ratings.of(row) }
    end
    tw.single("Lobby").Lobby.leaders = leaders
end

function Matches.reply(_, reply)
    local matches = {}
    for i, row in ipairs(reply.rows) do
        matches[i] = { session = row.value.session, title = row.value.label.title }
    end
    tw.single("Lobby").Lobby.matches = matches
end

---@param event string
---@param query fun(fields: table, member: table): table What to find
local function on_trip(event, query)
    tw.on(event, function(player, fields, _, request)
        local is_ready = player and tw.single "Lobby" and player.Member.rating ~= 0
        if not is_ready or travel.trip_of(player) then
            return tw.refuse(request, "You cannot look for a match now")
        end
        travel.find(player, query(fields, player.Member), request)
    end)
end

on_trip("Queue", function(_, member)
    return { match = { mode = "ranked" }, skill = member.rating }
end)
on_trip("Host", function() return { create = { mode = "private" } } end)
on_trip("Enter", function(typed) return { code = typed.code } end)
on_trip("Watch", function(chosen) return { session = chosen.session } end)
tw.on("Cancel", travel.stop_finding)

function lobby.start()
    tw.spawn { Lobby = true }
end

---A new login, as after a page is reloaded, goes back to the match that the player was in.
---@param player table
function lobby.join(player)
    local last = player.Member and player.Member.match or ""
    player.Member = {}
    read_rating(player)
    if last ~= "" and not tw.login().from then
        travel.move(player, last)
    end
end

return lobby
