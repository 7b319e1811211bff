-- One match. The first two who come take the seats, and all others watch.
local tw = require "tickwire"
local ratings = require "ratings"
local travel = require "travel"
local whist = require "whist"

local match = { TICK_RATE = 20 }

local MOST_MISSED = 2 -- turns in which the clock may play for a player

-- With any other cause, such as a new login or a restart, the seat waits and the clock runs on.
local GIVES_UP = { quit = true, transferred = true, timed_out = true, kicked = true }

-- A seat belongs to a player's id and not to their entity, so it outlasts a login.
local SEAT = {
    name = "string", rating = "i32", away = "bool",
    cards = "u8", played = "u8", tricks = "u8", missed = "u8",
    id = { "string", bytes = 127, sync = "none" },
    hand = { "entity", sync = "none" },
}

tw.component("Match", {
    phase = "string", -- "waiting", "turn", "trick" while both cards lie there, or "over"
    deadline = "u32", -- the tick at which the phase ends
    seconds = "float", -- its whole length
    turn = "u8", -- the seat that is to play, has taken the trick, or has won
    seats = { SEAT, list = 2 },
    trump = "u8",
    prize = "u8", -- the stock's top card, which lies face up
    left = "u8", -- cards in the stock
    stock = { "u8", list = whist.DECK, sync = "none" },
    ranked = "bool",
    ending = "string", -- "tricks", "time", "left" or "absent"
    points = "u8", -- of rating that the winner took, once the store has them
}, { sync = "all" })

-- Each hand has a tw_only_player. With a tw_owner it would be despawned along with its player.
tw.component("Hand", { seat = "u8", cards = { "u8", list = whist.HAND } }, { sync = "all" })

local Recording = tw.behaviour "Recording" -- on the call that writes the result

tw.event("Play", { card = "u8" })
tw.event "Leave"

---@return table? m The Match, or nil in the lobby
local function current()
    local entity = tw.single "Match"
    return entity and entity.Match
end

---@param m table
local function is_running(m)
    return m.phase == "turn" or m.phase == "trick"
end

---@param m table?
---@param player table?
---@return table? seat, integer? number
local function seat_of(m, player)
    for number, seat in ipairs(player and m and m.seats or {}) do
        if seat.id == player.tw_player.id then
            return seat, number
        end
    end
end

---@param m table
---@param phase string
---@param seconds number
---@param turn integer
local function enter(m, phase, seconds, turn)
    m.phase, m.seconds, m.turn = phase, seconds, turn
    m.deadline = tw.tick() + math.ceil(seconds * match.TICK_RATE)
end

---@param m table
---@param number integer
local function give_turn(m, number)
    enter(m, "turn", tw.setting("turn_seconds", 1, 600), number)
end

---A label puts the match in the lobby's list.
local function advertise()
    local m = current()
    if m then
        local listed = m.ranked and is_running(m)
        tw.label(listed and { title = m.seats[1].name .. " v " .. m.seats[2].name } or nil)
    end
end

---@param m table
local function lacks_record(m)
    return m.ranked and m.turn ~= 0 and m.points == 0
end

---@param m table
local function record(m)
    ratings.record(tw.session_name(), m.seats[m.turn], m.seats[3 - m.turn]).Recording = true
end

-- After a conflict the row is the result from before a crash, and that one stands.
function Recording.reply(_, reply)
    if reply.ok or reply.conflict then
        local m, result = current(), reply.rows[1].value
        m.points, m.turn = result.points, m.seats[1].id == result.winner and 1 or 2
    end
end

---@param m table
---@param winner integer A seat, or 0
---@param ending string
local function finish(m, winner, ending)
    m.ending = ending
    enter(m, "over", 2, winner)
    advertise()
    if lacks_record(m) then
        record(m)
    end
end

---@param m table
---@param seat table
local function draw(m, seat)
    local cards = tw.copy(seat.hand.Hand.cards)
    cards[#cards + 1] = m.stock:remove()
    table.sort(cards)
    seat.hand.Hand.cards, seat.cards = cards, #cards
    m.left, m.prize = #m.stock, m.stock[#m.stock] or 0
end

---@param m table
local function deal(m)
    m.stock = whist.shuffled_deck()
    for i = 1, 2 * whist.HAND do
        draw(m, m.seats[i % 2 + 1])
    end
    m.trump = whist.suit(m.prize)
    give_turn(m, math.random(2))
    advertise()
    tw.save() -- so that even without a journal, a crash cannot undo the match
end

---@param m table
---@param card integer
local function play(m, card)
    local seat, other = m.seats[m.turn], 3 - m.turn
    local cards, led = seat.hand.Hand.cards, m.seats[other].played
    for i, held in ipairs(cards) do
        if held == card then
            cards:remove(i)
        end
    end
    seat.played, seat.cards = card, #cards
    if led == 0 then
        give_turn(m, other)
    else
        enter(m, "trick", 1.2, whist.beats(card, led, m.trump) and m.turn or other)
    end
end

---@type table<string, fun(m: table)>
local at_deadline = {}

function at_deadline.waiting(m)
    if m.ranked then
        finish(m, 0, "absent")
    elseif tw.count "tw_player" == 0 then
        tw.end_session()
    end
end

function at_deadline.turn(m)
    local seat, other = m.seats[m.turn], 3 - m.turn
    seat.missed = seat.missed + 1
    if seat.missed > MOST_MISSED then
        finish(m, other, "time")
    else
        play(m, whist.choices(seat.hand.Hand.cards, m.seats[other].played, m.trump)[1])
    end
end

function at_deadline.trick(m)
    local taker, other = m.seats[m.turn], m.seats[3 - m.turn]
    taker.played, other.played = 0, 0
    if m.left > 0 then
        draw(m, taker)
        draw(m, other)
    else
        taker.tricks = taker.tricks + 1
    end
    if taker.tricks > whist.HAND / 2 then
        finish(m, m.turn, "tricks")
    else
        give_turn(m, m.turn)
    end
end

-- The session asks until the store has the result, and only then may it end.
function at_deadline.over(m)
    enter(m, "over", 2, m.turn)
    if lacks_record(m) then
        record(m)
    elseif tw.count "tw_player" == 0 then
        tw.end_session()
    end
end

tw.system("clock", { "Match" }, function(_, m)
    if tw.tick() >= m.deadline then
        at_deadline[m.phase](m)
    end
end)

tw.on("Play", function(player, wanted, _, request)
    local m = current()
    local seat, number = seat_of(m, player)
    if not seat then
        return tw.refuse(request, "You have no seat here")
    elseif m.phase ~= "turn" or m.turn ~= number then
        return tw.refuse(request, "It is not your turn")
    end
    local objection = whist.objection(seat.hand.Hand.cards, wanted.card, m.seats[3 - number].played)
    if objection then
        return tw.refuse(request, objection)
    end
    play(m, wanted.card)
    tw.answer(request)
end)

tw.on("Leave", function(player, _, _, request)
    if not (player and current()) or travel.trip_of(player) then
        return tw.refuse(request, "You have left already")
    end
    travel.move(player, "default", request)
end)

---@param player table
---@param away boolean
local function set_away(player, away)
    local seat = seat_of(current(), player)
    if seat then
        seat.away = away
    end
end
tw.hook("away", function(player) set_away(player, true) end)
tw.hook("back", function(player) set_away(player, false) end)
tw.hook("restore", advertise)

function match.start()
    enter(tw.spawn { Match = { ranked = tw.setting "mode" == "ranked" } }.Match, "waiting", 10, 0)
end

---@param player table
function match.join(player)
    local m, who = current(), player.tw_player
    player.Member.match = tw.session_name()
    if m.phase == "waiting" and not seat_of(m, player) then
        local hand = tw.spawn { Hand = { seat = #m.seats + 1 }, tw_only_player = true }
        m.seats:insert { id = who.id, name = who.name, rating = player.Member.rating, hand = hand }
        if #m.seats == 2 then
            deal(m)
        end
    end
    local seat = seat_of(m, player)
    if seat then
        seat.hand.tw_only_player, seat.away = { player = player }, false
    end
end

tw.hook("depart", function(player, cause)
    local m = current()
    local seat, number = seat_of(m, player)
    set_away(player, true)
    if seat and GIVES_UP[cause] and is_running(m) then
        finish(m, 3 - number, "left")
    elseif seat and GIVES_UP[cause] and m.phase == "waiting" then
        finish(m, 0, "absent")
    end
end)

return match
