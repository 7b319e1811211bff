local check = require "check"
local tw = require "tickwire"

local equal = check.equal
local game = tw.game { name = "systems", tick_rate = 4 }

local COUNT = 2500 -- several chunks, and enough for the JIT to compile each loop

for _, name in ipairs { "ByRow", "ByColumn", "Speed" } do
    tw.component(name, { x = "float", label = { "string", bytes = 2 }, y = "double" })
end
tw.component("Boost", { factor = "u8" }, { storage = "sparse" })
tw.component("Frozen")
tw.component("Watched", { value = "i32" })

local log, spawn_order = {}, {}

local function note(...)
    log[#log + 1] = table.concat({ tw.tick(), ... }, " ")
end

tw.system("rows", { "ByRow", "Speed", without = "Frozen" }, function(entity, place, speed, dt)
    place.y = place.y + speed.y * dt * (entity.Boost and entity.Boost.factor or 1)
end)

tw.column_system("columns",
    { "ByColumn", "Speed", "Boost", write = "ByColumn", optional = "Boost", without = "Frozen" },
    function(count, places, speeds, boosts, dt, ids)
        for i = 0, count - 1 do
            places[i].y = places[i].y + speeds[i].y * dt * (boosts and boosts[i].factor or 1)
        end
        equal(spawn_order[tw.entity(ids[0])], speeds[0].y)
        check.fails("constant", function() speeds[0].y = 0 end)
    end)

local Fuse = tw.behaviour("Fuse", { left = "float" })

function Fuse:start() note("start", self.left) end
function Fuse:destroy() note("destroy", self.left) end
function Fuse:spent() return self.left <= 0 end

function Fuse:update(dt)
    self.left = self.left - dt
    if self:spent() then
        self.entity:despawn()
        equal(self.entity:alive(), true)
    end
end

tw.system("second", { every = 2, after = "first" }, function(dt) note("second", dt) end)
tw.system("first", { every = 2 }, function() note("first") end)

tw.system("poke", { "Watched", every = 3, phase = -1 }, function(_, watched)
    watched.value = watched.value + 1
end)
tw.system("peek", { "Watched" }, function(_, watched) assert(watched.value) end)
tw.system("changes", { "Watched", changed = "Watched", phase = 1 }, function(_, watched)
    note("changed", watched.value)
end)

tw.observe("Watched", {
    set = function(_, watched)
        note("set", watched.value)
        tw.spawn { Fuse = { left = 0.5 } }
    end,
})

function game.start()
    for i = 1, COUNT do
        spawn_order[tw.spawn {
            ByRow = true, ByColumn = true, Speed = { y = i }, Frozen = i % 7 == 0,
            Boost = i % 100 == 0 and { factor = 3 },
        }] = i
    end
    -- Observers call back into Lua, whichever coroutine triggered them.
    coroutine.wrap(function() tw.spawn { Watched = { value = 10 } } end)()
end

tw.system("verify", { every = 4, phase = 2 }, function()
    for entity, i in pairs(spawn_order) do
        local expected = i % 7 == 0 and 0 or i % 100 == 0 and 3 * i or i
        equal(entity.ByRow.y, expected)
        equal(entity.ByColumn.y, expected)
    end
    equal(table.concat(log, ", "), "0 set 10, 0 start 0.5, 1 changed 10, 2 destroy 0, 2 first, "
        .. "2 second 0.5, 3 changed 11, 4 first, 4 second 0.5")
    print("passed")
end)
