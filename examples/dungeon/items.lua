-- Loot on the floor, and the items in a hero's bag. Each item is a child of its player, and so is
-- part of the character.
local tw = require "tickwire"

local items = {}

local BAG_SIZE, REACH = 8, 0.8
local KINDS = { "sword", "shield", "gem", "gem" }
local GOLD_FOR_POWER = { sword = 4, shield = 4, gem = 10 }

local kind = { "string", bytes = 15 }
tw.component("Loot", { kind = kind, power = "u8" }, { sync = "all" })
-- A hero's first item has the number 1.
tw.component("Item", { kind = kind, power = "u8", price = "u16", number = "u32" },
    { sync = "owner" })

---@param at { x: number, y: number }
---@param max_power integer
function items.drop(at, max_power)
    local loot = { kind = KINDS[math.random(#KINDS)], power = math.random(max_power) }
    tw.spawn { Position = at, Loot = loot }
end

---@param player table
---@return table[] # the entities
local function bag_of(player)
    local bag = {}
    for _, child in ipairs(player:sources "ChildOf") do
        bag[#bag + 1] = child.Item and child or nil
    end
    return bag
end

---@param player table
---@param wanted string
---@return integer # the power of the best item of that kind, or 0
function items.best(player, wanted)
    local best = 0
    for _, entity in ipairs(bag_of(player)) do
        best = entity.Item.kind == wanted and math.max(best, entity.Item.power) or best
    end
    return best
end

---@param player table
---@param entity table
function items.sell(player, entity)
    local hero = player.Hero
    hero.gold, hero.sold = hero.gold + entity.Item.price, hero.sold + 1
    entity:despawn()
end

-- Spawns wait for the end of the system, so the hero's own counts say how full the bag is.
tw.system("pick_up", { "Loot", "Position" }, function(entity, loot, at)
    local player = tw.search { shape = "nearest", at = at, radius = REACH, with = "Hero" }[1]
    local hero = player and player.Hero
    if hero and hero.found - hero.sold < BAG_SIZE then
        hero.found = hero.found + 1
        local price = GOLD_FOR_POWER[loot.kind] * loot.power
        local item = { kind = loot.kind, power = loot.power, price = price, number = hero.found }
        tw.spawn { Item = item, tw_owner = { player = player } }:relate("ChildOf", player)
        entity:despawn()
    end
end)

return items
