-- A game that puts everything on the wire that the wire can carry.
local tw = require "tickwire"

local game = tw.game { name = "all_types", position = "Position", tick_rate = 30, view_radius = 50,
    bytes_per_second = 1000000 }

local axis = { "float", precision = 0.01, motion = "linear" }
local ALL = { sync = "all" }

local every_type = {
    flag = "bool", i8 = "i8", i16 = "i16", i32 = "i32", i64 = "i64",
    u8 = "u8", u16 = "u16", u32 = "u32", u64 = "u64",
    narrow = { "i32", min = -500, max = 500 },
    wide = { "u16", min = 1000, max = 3000 },
    float = "float", double = "double",
    stepped = { "double", precision = 0.001 },
    ranged = { "float", precision = 0.3, min = -10, max = 20 },
    angle = { "angle", precision = 0.01 },
    text = { "string", bytes = 15 },
    who = "entity",
    slots = { { kind = "u8", worth = { "i16", sync = "owner" } }, count = 3 },
    rough = { "quat", precision = 0.01 },
    fine = "quat",
}

tw.component("Position", { x = axis, y = axis }, { sync = "all", predicted = true })
tw.component("Sample", every_type, ALL)
tw.component("Course", {
    spin = { "angle", precision = 0.01, motion = "linear" },
    fuel = { "double", precision = 0.1, min = 0, max = 30, motion = "linear" },
    pose = { "quat", precision = 0.001 },
}, ALL)
tw.component("Purse", { coins = "u32" }, { sync = "owner" })
tw.component("Mural", { cells = { "double", count = 200 } }, ALL)
local bag = {
    items = { {
        amount = { "u8", min = 1, max = 99 }, at = axis, facing = every_type.rough,
        marks = { "i32", list = 2 },
    }, list = 5, was = "things" },
}
tw.component("Bag", bag, ALL)
tw.event("Loot", bag)
tw.component("Blink", {}, ALL)
tw.component("Dart", { thrown = "u32", turn = "float" })
tw.component("Critter", { born = "u32" })
local controls = {}
for name in ("flag i8 i64 narrow wide float ranged angle text"):gmatch("%S+") do
    controls[name] = every_type[name]
end
tw.input("Controls", controls)
tw.component("Applied", controls, { sync = "owner" })
tw.event("Parcel", every_type)

local function between(low, high)
    return low + (high - low) * math.random()
end

local function rotation()
    local x, y, z, w = between(-1, 1), between(-1, 1), between(-1, 1), between(-1, 1)
    local length = math.sqrt(x * x + y * y + z * z + w * w)
    return { x = x / length, y = y / length, z = z / length, w = w / length }
end

local function whole(low, high)
    return function() return math.floor(between(low, high + 1)) end
end

local function real(low, high)
    return function() return between(low, high) end
end

local draws = {
    { "flag", function() return math.random() < 0.5 end },
    { "i8", whole(-128, 127) }, { "i16", whole(-2 ^ 15, 2 ^ 15 - 1) },
    { "i32", whole(-2 ^ 31, 2 ^ 31 - 1) },
    { "i64", function() return 0x7fffffffffffffffLL + math.random(-3, 3) end },
    { "u8", whole(0, 255) }, { "u16", whole(0, 2 ^ 16 - 1) }, { "u32", whole(0, 2 ^ 32 - 1) },
    { "u64", function() return 3ULL - math.random(0, 6) end },
    { "narrow", whole(-500, 500) }, { "wide", whole(1000, 3000) },
    { "float", real(-1e9, 1e9) }, { "double", real(-1e-9, 1e-9) },
    { "stepped", real(-1e6, 1e6) }, { "ranged", real(-10, 20) }, { "angle", real(-9, 9) },
    { "text", function() return ("é"):rep(math.random(0, 7)) end },
    { "rough", rotation }, { "fine", rotation },
}

local function spawn_critter(parent)
    local critter = tw.spawn {
        Position = { x = between(-20, 20), y = between(-20, 20) },
        Sample = { who = parent, wide = 1000 }, Course = true, Purse = { coins = 1 }, Bag = true,
        Critter = { born = tw.tick() },
    }
    -- A child is seen wherever its parent is, so only the others can leave the view.
    if math.random() < 0.5 then
        critter:relate("ChildOf", parent)
    end
end

function game.start()
    local mural = tw.spawn { Position = true, Mural = true }
    for i = 1, 200 do
        mural.Mural.cells[i] = math.random()
    end
    for _ = 1, 10 do
        spawn_critter(mural)
    end
end

function game.join(player)
    player.Position = { x = 1 / 3 }
    player.Sample = { wide = 1000, slots = { { kind = 1, worth = -7 } } }
    player.Purse = { coins = 12 }
    player.Applied = true
end

tw.on("Parcel", function(player, parcel)
    player:send("Parcel", parcel)
end)

tw.on("Loot", function(player, loot)
    player:send("Loot", loot)
end)

tw.system("rummage", { "Bag" }, function(_, held)
    local items = held.items
    if math.random(0, 4) < #items then
        items:remove(math.random(#items))
    else
        items:insert { amount = math.random(99), at = between(-9, 9), facing = rotation(),
            marks = { math.random() < 0.5 and -7 or nil } }
    end
end)

tw.system("apply_input", { "Controls" }, function(player, input)
    for name in pairs(controls) do
        player.Applied[name] = input[name]
    end
end)

tw.system("shuffle", { "Sample", with = "Critter" }, function(_, sample)
    for _ = 1, 3 do
        local draw = draws[math.random(#draws)]
        sample[draw[1]] = draw[2]()
    end
    sample.slots[math.random(3)] = { kind = math.random(255), worth = math.random(255) }
end)

-- Steady, curved, jumping and still, to produce each form of a trajectory.
tw.system("roam", { "Position", "Course", "Critter" }, function(critter, position, course, life)
    local age = tw.tick() - life.born
    course.spin = course.spin + 0.3
    local sine = math.sin(age / 9)
    course.pose = { x = 0.6 * sine, y = 0.8 * sine, z = 0, w = math.cos(age / 9) }
    course.fuel = math.max(30 - age % 50, 0)
    if age % 40 < 30 then
        position.x = position.x + 0.2 * math.sin(age / 5)
        position.y = position.y + (age % 20 < 10 and 0.0137 or -0.31 * math.random())
    end
    local roll = math.random(100)
    if roll <= 3 then
        position.x = math.abs(position.x) < 100 and roll == 1 and 500 or between(-20, 20)
        position.y = between(-20, 20)
        critter:teleport()
    elseif roll <= 8 then
        critter.Blink = not critter.Blink or nil
    elseif roll == 9 then
        spawn_critter(tw.single("Mural"))
        critter:despawn()
    end
end)

-- They change nothing but their trajectories: straight from the start, or on a gentle arc.
tw.system("throw", { "Mural", every = 4 }, function()
    local dart = { thrown = tw.tick(), turn = math.random(0, 1) }
    tw.spawn { Position = { x = between(-20, 20) }, Dart = dart }
end)

tw.system("fly", { "Position", "Dart" }, function(entity, position, dart)
    local age = tw.tick() - dart.thrown
    position.x = position.x + 0.1 * math.cos(dart.turn * age / 20)
    position.y = position.y + 0.1 * math.sin(1 + dart.turn * age / 20)
    if age > 40 then
        entity:despawn()
    end
end)

tw.system("paint", { "Mural", every = 10 }, function(_, mural)
    for i = 1, math.random() < 0.3 and 200 or 2 do
        mural.cells[i] = math.random()
    end
end)
