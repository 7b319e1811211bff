-- The rules of German whist with 28 cards. A card is 16 * suit + rank, and 0 is no card.
local whist = { HAND = 7, DECK = 28 }

local SUITS = { [0] = "club", "diamond", "spade", "heart" }

---@param card integer
function whist.suit(card)
    return math.floor(card / 16)
end

---@return integer[]
function whist.shuffled_deck()
    local deck = {}
    for suit = 0, 3 do
        for rank = 8, 14 do
            table.insert(deck, math.random(#deck + 1), 16 * suit + rank)
        end
    end
    return deck
end

---Why this card may not be played, or nil if it may.
---@param hand integer[]
---@param card integer
---@param led integer The opponent's card, or 0
---@return string?
function whist.objection(hand, card, led)
    local held, can_follow = false, false
    for _, own in ipairs(hand) do
        held = held or own == card
        can_follow = can_follow or (led ~= 0 and whist.suit(own) == whist.suit(led))
    end
    if not held then
        return "You do not hold that card"
    elseif can_follow and whist.suit(card) ~= whist.suit(led) then
        return "You must play a " .. SUITS[whist.suit(led)]
    end
end

---The cards that may be played, from the least valuable to the most.
---@param hand integer[]
---@param led integer
---@param trump integer A suit
---@return integer[]
function whist.choices(hand, led, trump)
    local function worth(card)
        return (whist.suit(card) == trump and 1000 or 0) + card % 16 * 4 + whist.suit(card)
    end
    local cards = {}
    for _, card in ipairs(hand) do
        cards[#cards + 1] = not whist.objection(hand, card, led) and card or nil
    end
    table.sort(cards, function(a, b) return worth(a) < worth(b) end)
    return cards
end

---Whether the second card of a trick takes it.
---@param card integer
---@param led integer
---@param trump integer
function whist.beats(card, led, trump)
    if whist.suit(card) == whist.suit(led) then
        return card > led
    end
    return whist.suit(card) == trump
end

return whist
