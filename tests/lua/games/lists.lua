-- Lists in a script. Its client is clients/lists.lua.
local check = require "check"
local tw = require "tickwire"

local equal, fails = check.equal, check.fails
local game = tw.game { name = "lists" }

local bag = {
    items = { { kind = "u8", marks = { "i16", list = 2 } }, list = 3, was = "things" },
    friends = { "entity", list = 2 },
}
tw.component("Bag", bag, { sync = "all", predicted = true, was = "Sack" })
tw.component("Spare", bag)
tw.input("Keys", { held = { "u8", list = 2 } })
tw.event("Pack", bag)

local function kinds(items)
    local found = {}
    for i, item in ipairs(items) do
        found[i] = item.kind
    end
    return table.concat(found, " ")
end

local function a_list_grows_and_shrinks()
    local items = tw.spawn { Bag = { items = { { kind = 1 } } } }.Bag.items
    equal(#items, 1)
    equal(items[2], nil)
    items[#items + 1] = { kind = 2, marks = { -5 } }
    items:insert(1, items[2])
    equal(kinds(items), "2 1 2")
    equal(items[1].marks[1], -5)
    fails("Bag.items is full: it is a list of at most 3", function() items:insert {} end)
    equal(items:remove(2).kind, 1)
    items[#items] = nil
    equal(kinds(tw.copy(items)), "2")
    fails("takes an index from 1 to 2 here, not 3", function() items[3] = {} end)
    fails("takes an index from 1 to 1 here, not 2", function() items:remove(2) end)
    fails("marks is a list of at most 2", function() items[1].marks = { 1, 2, 3 } end)
    fails("must be a whole number", function() items:insert { kind = 300 } end)
    equal(items:remove().marks[1], -5)
    equal(items:remove(), nil)
end

local function lists_are_copied_and_swapped()
    local entity = tw.spawn { Bag = { items = { { kind = 1 }, { kind = 2 } } }, Spare = true }
    local items = entity.Bag.items
    items[1], items[2] = items[2], items[1]
    entity.Bag.items, entity.Spare.items = entity.Spare.items, entity.Bag.items
    equal(kinds(entity.Spare.items) .. "|" .. kinds(items), "2 1|")
    entity.Bag = entity.Spare
    equal(kinds(items), "2 1")
end

local function a_dead_entity_keeps_its_place()
    local friend = tw.spawn()
    local friends = tw.spawn { Bag = { friends = { friend } } }.Bag.friends
    friend:despawn()
    equal(#friends, 1)
    equal(friends[1], nil)
end

function game.start()
    a_list_grows_and_shrinks()
    lists_are_copied_and_swapped()
    a_dead_entity_keeps_its_place()
    tw.spawn { Spare = { items = { { kind = 9 } } } }
end

local passed
tw.column_system("columns", { "Spare", without = "Bag" }, function(_, spares)
    equal(spares[0].items_count, 1)
    equal(spares[0].items[0].kind, 9)
    passed = passed or print("passed") or true
end)

function game.join(player)
    player.Bag = true
end

tw.system("juggle", { with = "Keys" }, require "juggle")

tw.on("Pack", function(player, packed)
    player:send("Pack", packed)
end)
