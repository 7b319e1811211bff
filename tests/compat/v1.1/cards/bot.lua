-- Plays ranked matches, one after another, with cards chosen at random.
local whist = require "whist"

---@param bot table
---@param match table
---@param hand { seat: integer, cards: integer[] }
local function take_turn(bot, match, hand)
    if match.phase ~= "turn" or match.turn ~= hand.seat then
        return
    end
    local cards = whist.choices(hand.cards, match.seats[3 - hand.seat].played, match.trump)
    local stop = bot:stopwatch "play a card"
    local reply = bot:request("Play", { card = cards[math.random(#cards)] })
    stop()
    bot:check("a legal card is accepted", reply.kind ~= "refused", reply.reason)
end

return function(client, bot)
    while true do
        bot:sleep(0.5 + math.random())
        local match, hand = client:single "Match", client:single "Hand"
        if client:single "Lobby" then
            bot:request "Queue"
        elseif match and match.Match.phase == "over" then
            bot:request "Leave"
        elseif match and hand then
            take_turn(bot, match.Match, hand.Hand)
        end
    end
end
