-- German whist for two. The default session is the lobby, and each match is a session of its own.
local tw = require "tickwire"
local lobby = require "lobby"
local match = require "match"

local game = tw.game {
    name = "cards",
    settings = { mode = "lobby", turn_seconds = 20 },
    character = { "Member" },
    client_sessions = {}, -- only the lobby starts matches, so nobody can lie about their rating
    tick_rate = match.TICK_RATE,
    grace_seconds = 60,
}

-- `match` names the session that the player is in, so that a new login finds the way back.
tw.component("Member", { rating = "i32", rank = "u32", match = "string" }, { sync = "owner" })

local place

function game.setup()
    place = ({ lobby = lobby, ranked = match, private = match })[tw.setting "mode"]
    assert(place, "the setting mode must be lobby, ranked or private")
    game.run_while_empty = place == match -- a match goes on until it has a result
end

function game.start()
    place.start()
end

---@param who { name: string }
function game.admit(who)
    if place ~= lobby then
        return "The way to a match is through the lobby"
    end
    return not who.name:find "%S" and "Choose a name first" or nil
end

function game.join(player)
    place.join(player)
end
