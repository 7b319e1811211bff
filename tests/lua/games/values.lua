local check = require "check"
local tw = require "tickwire"

local equal, fails = check.equal, check.fails
local game = tw.game { name = "values", settings = { size = 3, mode = "calm" } }

tw.component("Every", {
    flag = "bool", tiny = "i8", byte = "u8", short = "i16", word = "u16", int = "i32",
    count = "u32", long = "i64", huge = "u64", single = "float", double = "double",
    turn = "angle", friend = "entity", rotation = "quat", word_of = { "string", bytes = 5 },
})
tw.component("Bag", { slots = { { kind = "u8", marks = { "i16", count = 2 } }, count = 3 } })
tw.component("Spot", { x = "float", y = "float" })
tw.component("Pace", { x = "double", y = "double" }, { storage = "sparse" })
tw.component("Marked")

local function every_type_keeps_its_extremes()
    local friend = tw.spawn()
    local given = {
        flag = true, tiny = -128, byte = 255, short = -32768, word = 65535, int = -2 ^ 31,
        count = 2 ^ 32 - 1, long = -2 ^ 53 + 1, huge = 0xffffffffffffffffULL, single = 0.5,
        double = 0.1, turn = 3, friend = friend, word_of = "héll",
    }
    local every = tw.spawn { Every = given }.Every
    for key, value in pairs(given) do
        equal(every[key], value)
    end
    every.single, every.rotation.w = 0.1, 1
    equal(every.single, 0.100000001490116119384765625)
    equal(every.rotation.w, 1)
    every.rotation = { x = 1 }
    equal(every.rotation.w, 0)
    friend:despawn()
    equal(every.friend, nil)
end

local function a_field_refuses_what_it_cannot_hold()
    local every = tw.spawn { Every = { byte = 7 } }.Every
    for _, wrong in ipairs { 256, -1, 1.5, 0 / 0, math.huge, "1", true, {}, 1ULL } do
        fails("Every.byte must be a whole number from 0 to 255", function() every.byte = wrong end)
    end
    equal(every.byte, 7)
    fails("Every.huge must be a whole", function() every.huge = 2 ^ 64 end)
    fails("Every.single must be a number, not nil", function() every.single = nil end)
    fails("must be true or false, not 1", function() every.flag = 1 end)
    fails("must be an entity or nil, not a table", function() every.friend = {} end)
    fails("must be a string", function() every.word_of = 5 end)
    fails("Every.rotation must be a table", function() every.rotation = 5 end)
end

local function text_is_cut_at_a_whole_character()
    local every = tw.spawn { Every = true }.Every
    for given, kept in pairs { abcdefgh = "abcde", ["abcdé"] = "abcd", ["a\255b"] = "a" } do
        every.word_of = given
        equal(every.word_of, kept)
    end
end

local function arrays_count_from_one_and_have_bounds()
    local bag = tw.spawn { Bag = { slots = { [3] = { kind = 9, marks = { 1, 2 } } } } }.Bag
    equal(#bag.slots, 3)
    bag.slots[1] = bag.slots[3]
    bag.slots[3].marks[2] = -5
    local seen = {}
    for i, slot in ipairs(bag.slots) do
        seen[i] = slot.kind .. ":" .. slot.marks[2]
    end
    equal(table.concat(seen, " "), "9:2 0:0 9:-5")
    for _, index in ipairs { 0, 4, -1, 1.5, 2 ^ 40, "kind" } do
        fails("Bag.slots has elements 1 to 3", function() bag.slots[index] = {} end)
        fails("Bag.slots has elements 1 to 3", function() bag.slots[index].kind = 1 end)
    end
    fails("has elements 1 to 2, not 3", function() bag.slots[1].marks = { 7, 7, 7 } end)
    equal(bag.slots[1].marks[1], 1)
end

local function misspelt_names_are_errors()
    local entity = tw.spawn { Spot = true }
    fails('Spot has no field "z"', function() entity.Spot.z = 1 end)
    fails('Spot has no field "z"', function() print(entity.Spot.z) end)
    fails('Spot has no field "z"', function() entity.Spot = { z = 1 } end)
    fails('there is no component "Sopt"', function() print(entity.Sopt) end)
    fails('there is no component "Sopt"', function() tw.spawn { Sopt = true } end)
    fails("by name", function() tw.spawn { "Spot" } end)
    fails("expected an entity, not nil", function() entity.despawn() end)
    fails('no function "spwan"', function() tw.spwan() end)
end

local function a_reference_follows_its_entity()
    local first, second = tw.spawn { Spot = { x = 1 } }, tw.spawn { Spot = { x = 2 } }
    local spot = second.Spot
    first:despawn()
    for _ = 1, 3000 do
        tw.spawn { Spot = { x = 3 } }
    end
    second.Marked, second.Pace = true, spot
    equal(second.Marked, true)
    equal(spot.x, 2)
    equal(second.Pace.x, 2)
    second.Spot = nil
    equal(second.Spot, nil)
    fails("has no Spot", function() spot.x = 1 end)
end

local function a_dead_entity_stays_dead_when_its_index_is_reused()
    local old = tw.spawn { Spot = true }
    local spot, name = old.Spot, tostring(old)
    old:despawn()
    local successor = tw.spawn { Spot = { x = 4 } }
    equal(tostring(successor), name)
    equal(successor == old, false)
    equal(old:alive(), false)
    fails(name .. " is dead", function() spot.x = 1 end)
    fails("is dead", function() print(old.Spot) end)
    fails("is dead", function() old.Spot = true end)
    fails("is dead", function() old:despawn() end)
    fails("is dead", function() successor.Spot = spot end)
    equal(successor.Spot.x, 4)
end

local function names_and_settings_are_found()
    local boss = tw.spawn()
    boss:set_name("boss")
    equal(tw.entity("boss"), boss)
    equal(boss:name(), "boss")
    equal(tw.entity("nobody"), nil)
    equal(tw.setting("size"), 3)
    equal(tw.setting("mode"), "wild")
    fails("top level", function() tw.component("Late") end)
    fails("top level", function() tw.system("late", {}, print) end)
    fails("empty range", function() math.random(0) end)
    fails("tw.end_session", function() os.exit() end)
end

function game.start()
    every_type_keeps_its_extremes()
    a_field_refuses_what_it_cannot_hold()
    text_is_cut_at_a_whole_character()
    arrays_count_from_one_and_have_bounds()
    misspelt_names_are_errors()
    a_reference_follows_its_entity()
    a_dead_entity_stays_dead_when_its_index_is_reused()
    names_and_settings_are_found()
    print("passed")
end
