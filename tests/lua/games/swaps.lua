-- Moves structs about as Lua programmers do, and compares the results with plain tables.
local check = require "check"
local tw = require "tickwire"

local equal, fails = check.equal, check.fails
local game = tw.game { name = "swaps" }

local COUNT = 6
local item = { kind = "u8", marks = { "i16", count = 2 } }

tw.component("Bag", { slots = { item, count = COUNT }, left = { item }, right = { item } })
tw.component("Spot", { x = "float" })

local function items()
    local list = {}
    for i = 1, COUNT do
        list[i] = { kind = i * 5 % 7, marks = { i, -i } }
    end
    return list
end

local MOVES = {
    function(s) s[1], s[2] = s[2], s[1] end,
    function(s) s[1], s[2], s[3] = s[2], s[3], s[1] end,
    function(s) s[1], s[2], s[3] = s[3], s[1], s[2] end,
    function(s) s[1].marks, s[2].marks = s[2].marks, s[1].marks end,
    function(s)
        local first = s[1]
        s[1] = s[2]
        s[2] = first
    end,
    function(s) -- a copy, and not a swap
        s[1] = s[2]
        s[2] = s[1]
    end,
    function(s) -- a shuffle
        for i = 1, 3000 do
            local a, b = i % COUNT + 1, i * i % 11 % COUNT + 1
            s[a], s[b] = s[b], s[a]
        end
    end,
    function(s) -- an insertion sort
        for i = 2, COUNT do
            local held, j = type(s) == "table" and s[i] or tw.copy(s[i]), i - 1
            while j > 0 and s[j].kind > held.kind do
                s[j + 1], j = s[j], j - 1
            end
            s[j + 1] = held
        end
    end,
}

local function elements_move_as_in_a_table()
    for _, move in ipairs(MOVES) do
        local model, slots = items(), tw.spawn { Bag = { slots = items() } }.Bag.slots
        move(model)
        move(slots)
        for i = 1, COUNT do
            equal(slots[i].kind, model[i].kind)
            equal(slots[i].marks[2], model[i].marks[2])
        end
    end
end

local function fields_and_components_swap()
    local bag = tw.spawn { Bag = { slots = items() } }.Bag
    bag.left, bag.right = { kind = 8 }, { kind = 9 }
    bag.left, bag.right = bag.right, bag.left
    bag.left, bag.slots[1] = bag.slots[1], bag.left
    equal(("%d %d %d"):format(bag.left.kind, bag.right.kind, bag.slots[1].kind), "5 8 9")

    local a, b, c = tw.spawn { Spot = { x = 1 } }, tw.spawn { Spot = { x = 2 } }, tw.spawn()
    a.Spot, b.Spot = b.Spot, a.Spot
    c.Spot = { x = 3 }
    a.Spot, b.Spot, c.Spot = c.Spot, a.Spot, b.Spot
    equal(("%d %d %d"):format(a.Spot.x, b.Spot.x, c.Spot.x), "3 2 1")
    fails("tw.copy", function() a.Spot, b.Spot, c.Spot = b.Spot, c.Spot, a.Spot end)
end

local function a_kept_reference_gives_the_current_value()
    local a, b, c = tw.spawn { Spot = { x = 1 } }, tw.spawn { Spot = { x = 2 } }, tw.spawn()
    local spot, before = a.Spot, tw.copy(a.Spot)
    a.Spot = b.Spot
    c.Spot = spot
    equal(spot.x + c.Spot.x, 4)
    equal(before.x, 1)
end

function game.start()
    elements_move_as_in_a_table()
    a_kept_reference_gives_the_current_value()
    fails("tw.copy takes", function() tw.copy(1) end)
    fields_and_components_swap()
end

tw.system("swap", { "Bag" }, function(_, bag)
    local left, right = bag.left.kind, bag.right.kind
    bag.left, bag.right = bag.right, bag.left
    equal(bag.left.kind, right)
    equal(bag.right.kind, left)
end)

tw.system("swap_as_the_stamps_wrap", { "Bag" }, function(_, bag)
    local bridge = require("tickwire.native").bridge
    for before = 1, 3 do
        bridge.clock = (math.floor(bridge.clock / 2 ^ 32) + 2) * 2 ^ 32 - before
        bridge.stamp = 2 ^ 32 - before
        local s = bag.slots
        s[1].kind, s[2].kind, s[3].kind = 1, 2, 3
        s[1], s[2], s[3] = s[2], s[3], s[1]
        equal(s[1].kind .. s[2].kind .. s[3].kind, "231")
    end
end)

tw.system("finish", {}, function()
    if tw.tick() == 2 then
        print("passed")
    end
end)
