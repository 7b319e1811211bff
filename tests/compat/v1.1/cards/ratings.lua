-- Elo ratings in the store. A row's score is what its player has won since the start.
local tw = require "tickwire"

local ratings = {}

local START, MOST_AT_STAKE = 1000, 32

---@param row { score: integer? }
---@return integer
function ratings.of(row)
    return START + (row.score or 0)
end

---Moves points from the loser to the winner. The row in `results` can be made only once, and a
---transaction is all or nothing, so this is safe to repeat.
---@param key string Names the match
---@param winner { id: string, name: string, rating: integer }
---@param loser { id: string, name: string, rating: integer }
---@return table call
function ratings.record(key, winner, loser)
    local chance = 1 / (1 + 10 ^ ((loser.rating - winner.rating) / 400))
    local points = math.ceil(MOST_AT_STAKE * (1 - chance))
    local result = { winner = winner.id, loser = loser.id, points = points }
    return tw.store {
        { "put", "results", key, value = result, if_version = tw.ABSENT },
        { "add_score", "ratings", winner.id, score = points, value = winner.name },
        { "add_score", "ratings", loser.id, score = -points, value = loser.name },
    }
end

return ratings
