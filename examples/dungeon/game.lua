-- Dungeon: heroes meet in a town, go down into crypts together, and sell what they find there.
-- The town and each crypt are sessions of this one game. This file puts the modules together.
local tw = require "tickwire"
local chat = require "chat"
local combat = require "combat"
local crypt = require "crypt"
local map = require "map"
local town = require "town"

local game = tw.game {
    name = "dungeon",
    position = "Position",
    settings = { place = "town" },
    character = { "Hero", "Item" }, -- these go with each transfer, and last between logins
    view_radius = 50,
}

local axis = { "float", precision = 0.01, motion = "linear" }
tw.component("Position", { x = axis, y = axis }, { sync = "all", predicted = true })
tw.component("Hero", { gold = "u32", found = "u32", sold = "u32" }, { sync = "owner" })
tw.use "tw_profile"
tw.event("Notice", { text = { "string", bytes = 255 } })

local direction = { "i8", min = -1, max = 1 }
tw.input("Controls", { x = direction, y = direction, attack = "bool" })

local WALK_SPEED = 5

-- web/map.js repeats this step, to predict it.
tw.system("walk", { "Position", "Controls", without = "Fallen" }, function(_, at, controls, dt)
    local step = WALK_SPEED * dt * (controls.x * controls.y == 0 and 1 or 0.7)
    map.move(at, controls.x * step, controls.y * step)
end)

local place

function game.setup()
    place = ({ town = town, crypt = crypt })[tw.setting "place"]
    assert(place, "the setting place must be town or crypt")
    place.setup(game)
    chat.setup()
end

function game.start()
    place.start()
end

function game.restore()
    if place == crypt then
        crypt.stop_waiting()
    end
end

function game.admit()
    return place == crypt and "the way into a crypt is through the town" or nil
end

function game.join(player)
    player.Hero = true -- only a new character lacks it
    combat.revive(player)
    place.join(player)
end
