-- Trips between the town and the crypts. A trip to a crypt is two calls: one finds the session, and
-- the next transfers the player there.
local tw = require "tickwire"

local travel = { PARTY_SIZE = 4 }

local TOWN, CRYPT = "default", { place = "crypt" }
local MATCH_SECONDS = 3 -- after this long, a quick match starts with whoever is there

-- On a player during a trip, and on each of the trip's calls.
tw.component("Travelling", {}, { sync = "owner" })
local Trip =
    tw.behaviour("Trip", { party = { "entity", list = travel.PARTY_SIZE }, is_transfer = "bool" })

tw.event "Create"
tw.event("Join", { code = "string" })
tw.event "Match"
tw.event "Leave"

---@param call table
---@param trip { party: table[], is_transfer: boolean? }
local function note_trip(call, trip)
    call.Trip = trip
    for _, player in ipairs(trip.party) do
        player.Travelling = true
    end
end

---@param session string
---@param party table[]
local function transfer(session, party)
    if #party > 0 then
        note_trip(tw.transfer(session, party), { party = party, is_transfer = true })
    end
end

---@param party table[]
function travel.go_home(party)
    transfer(TOWN, party)
end

---@param player table
function travel.match(player)
    local call = tw.find {
        match = CRYPT, players = travel.PARTY_SIZE, min_players = 1, wait_seconds = MATCH_SECONDS,
    }
    call:relate("ChildOf", player) -- so a player who leaves the town leaves the queue
    note_trip(call, { party = { player } })
end

---Lets clients start a trip with this event, in this place.
---@param event string
---@param place string
---@param start fun(player: table, fields: table)
local function on_trip(event, place, start)
    tw.on(event, function(player, fields)
        if player and not player.Travelling and tw.setting "place" == place then
            start(player, fields)
        end
    end)
end

on_trip("Create", "town", function(player)
    note_trip(tw.find { create = CRYPT }, { party = { player } })
end)

on_trip("Join", "town", function(player, join)
    note_trip(tw.find { code = join.code }, { party = { player } })
end)

on_trip("Match", "town", travel.match)

on_trip("Leave", "crypt", function(player)
    travel.go_home { player }
end)

---@param reply table
function Trip:reply(reply)
    local party = {} -- those who are still here
    for i = 1, #self.party do
        party[#party + 1] = self.party[i]
    end
    if not reply.ok then
        for _, player in ipairs(party) do
            player.Travelling = nil
            player:send("Notice", { text = reply.error })
        end
    elseif not self.is_transfer then
        transfer(reply.body, party)
    end
end

return travel
