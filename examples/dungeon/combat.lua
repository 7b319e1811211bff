-- Monsters, and fighting them. A chest is a monster that does not fight back.
local tw = require "tickwire"
local items = require "items"
local map = require "map"

local combat = {}

local HERO_HEALTH, HERO_DAMAGE, REVIVAL_SECONDS = 30, 3, 3
local SWING_REACH, SWING_TICKS = 1.5, 12
local SIGHT, BITE_REACH, BITE_TICKS = 5, 0.8, 30

-- `drops` is the mean number of items, and `power` the most that one of them has.
local KINDS = {
    chest = { health = 1, speed = 0, damage = 0, drops = 1, power = 3 },
    slime = { health = 8, speed = 1.5, damage = 3, drops = 0.3, power = 2 },
    bat = { health = 5, speed = 3.5, damage = 2, drops = 0.3, power = 3 },
    skeleton = { health = 14, speed = 2.2, damage = 5, drops = 0.6, power = 5 },
    ogre = { health = 70, speed = 1.8, damage = 9, drops = 4, power = 9 },
}

tw.component("Health", { points = "u8", most = "u8" }, { sync = "all" })
tw.component("Monster", { kind = { "string", bytes = 15 } }, { sync = "all" })
tw.component("Fallen", {}, { sync = "all" })
tw.component("Attack", { ready_tick = "u32" })
tw.event("Swing", { by = "entity" })
tw.event("Hit", { x = "float", y = "float", damage = "u8", on_hero = "bool" })

---@param kind string
---@param at { x: number, y: number }
---@return table entity
function combat.spawn_monster(kind, at)
    local health = { points = KINDS[kind].health, most = KINDS[kind].health }
    return tw.spawn { Monster = { kind = kind }, Position = at, Health = health, Attack = true }
end

---Puts a hero at the entrance, in full health.
---@param player table
function combat.revive(player)
    player.Position = map.entrance()
    player.Health = { points = HERO_HEALTH, most = HERO_HEALTH }
    player.Attack, player.Fallen = true, nil
    player:teleport()
end

---@param entity table
---@param ticks integer
---@return boolean # whether its last attack is over, so that this one begins
local function begin_attack(entity, ticks)
    local is_ready = tw.tick() >= entity.Attack.ready_tick
    if is_ready then
        entity.Attack.ready_tick = tw.tick() + ticks
    end
    return is_ready
end

---@param victim table
---@param damage integer
---@return boolean # whether this was the blow that felled it
local function hurt(victim, damage)
    local health, at = victim.Health, victim.Position
    if health.points == 0 then
        return false
    end
    health.points = math.max(health.points - damage, 0)
    tw.send_all("Hit", { x = at.x, y = at.y, damage = damage, on_hero = victim.Hero ~= nil })
    return health.points == 0
end

---@param monster table
local function slay(monster)
    local kind = KINDS[monster.Monster.kind]
    for _ = 1, math.floor(kind.drops + math.random()) do
        local at = tw.copy(monster.Position)
        map.move(at, math.random() - 0.5, math.random() - 0.5)
        items.drop(at, kind.power)
    end
    monster:despawn()
end

tw.system("swing", { "Controls", "Position", without = "Fallen" }, function(player, controls, at)
    if controls.attack and begin_attack(player, SWING_TICKS) then
        player:send_seen("Swing", { by = player })
        for _, monster in ipairs((tw.search { at = at, radius = SWING_REACH, with = "Monster" })) do
            if hurt(monster, HERO_DAMAGE + items.best(player, "sword")) then
                slay(monster)
            end
        end
    end
end)

local Revival = tw.behaviour("Revival", { player = "entity" })

function Revival:timer()
    if self.player then
        combat.revive(self.player)
    end
end

---@param player table
---@param damage integer
local function bite(player, damage)
    if hurt(player, math.max(damage - math.ceil(items.best(player, "shield") / 2), 1)) then
        player.Fallen = true
        tw.timer(REVIVAL_SECONDS).Revival = { player = player }
    end
end

tw.system("hunt", { "Monster", "Position" }, function(entity, monster, at, dt)
    local kind = KINDS[monster.kind]
    if kind.speed == 0 then
        return
    end
    local found, distances = tw.search {
        shape = "nearest", at = at, radius = SIGHT, with = "Hero", without = "Fallen",
    }
    local player, distance = found[1], distances[1]
    if player and distance > BITE_REACH then
        local step = kind.speed * dt / distance
        map.move(at, (player.Position.x - at.x) * step, (player.Position.y - at.y) * step)
    elseif player and begin_attack(entity, BITE_TICKS) then
        bite(player, kind.damage)
    end
end)

return combat
