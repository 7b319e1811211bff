-- Coin Rush: collect coins, and drop bombs to make the others lose theirs.
--
--     tickwired --game examples/lua/game.lua --watch
local movement = require "movement"
local tw = require "tickwire"

local FUSE_SECONDS, BLAST_RADIUS, REACH = 1.5, 4, 1
local MAX_COINS, MAX_WINS = 2 ^ 16 - 1, 2 ^ 32 - 1 -- what their fields hold

local game = tw.game {
    name = "coin_rush",
    position = "Position",
    settings = { coins = 25, goal = 20 },
    on_error = "log", -- an error drops one call, and the session goes on
}

local axis = { "float", precision = 0.01, motion = "linear" }
local stick = { "float", min = -1, max = 1, precision = 1 / 64 }

tw.component("Position", { x = axis, y = axis }, { sync = "all", predicted = true })
tw.component("Velocity", { x = "float", y = "float" }, { sync = "owner", predicted = true })
tw.component("Player", { name = "string", coins = "u16", wins = "u32" }, { sync = "all" })
tw.component("Reloading")
tw.input("Controls", { x = stick, y = stick, bomb = "bool" })
tw.event("Blast", { x = "float", y = "float", radius = "float" })
tw.event("Victory", { name = "string" })

local function random_position()
    return { x = math.random() * movement.WIDTH, y = math.random() * movement.HEIGHT }
end

-- An operator can take any component from any entity, or give it any value, so the rules check.
local function position_on_field(entity)
    local position = entity.Position
    return position and math.abs(position.x) <= movement.WIDTH
        and math.abs(position.y) <= movement.HEIGHT and position
end

local function win(winner)
    winner.wins = math.min(winner.wins + 1, MAX_WINS)
    tw.send_all("Victory", { name = winner.name })
    for _, player in tw.each("Player") do
        player.coins = 0
    end
end

local Coin = tw.behaviour("Coin", {}, { sync = "all" })

function Coin:update()
    local here = position_on_field(self.entity)
    local collector = here
        and tw.search { shape = "nearest", at = here, radius = REACH, with = "Player" }[1]
    if collector then
        self.entity:despawn()
        collector.Player.coins = math.min(collector.Player.coins + 1, MAX_COINS)
        if collector.Player.coins >= tw.setting("goal", 1, 1000) then
            win(collector.Player)
        end
    end
end

local Bomb = tw.behaviour("Bomb", {
    fuse = { "float", sync = "none" },
    dropper = { "entity", sync = "none" },
}, { sync = "all" })

function Bomb:start()
    self.fuse = FUSE_SECONDS
end

function Bomb:update(dt)
    self.fuse = self.fuse - dt
    if self.fuse <= 0 then
        self.entity:despawn()
    end
end

local function blast(position)
    tw.send_all("Blast", { x = position.x, y = position.y, radius = BLAST_RADIUS })
    for _, victim in ipairs(tw.search { at = position, radius = BLAST_RADIUS, with = "Player" }) do
        victim.Player.coins = math.floor(victim.Player.coins / 2)
    end
end

function Bomb:destroy()
    if position_on_field(self.entity) then
        blast(self.entity.Position)
    end
    if self.dropper then
        self.dropper.Reloading = nil
    end
end

tw.system("move", { with = "Controls" }, movement.step)

tw.system("drop_bombs", { "Controls", without = "Reloading" }, function(player, controls)
    if controls.bomb and player.Position then
        player.Reloading = true
        tw.spawn { Position = player.Position, Bomb = { dropper = player } }
    end
end)

tw.system("scatter_coins", { every = 15 }, function()
    for _ = tw.count("Coin") + 1, tw.setting("coins", 0, 1000) do
        tw.spawn { Position = random_position(), Coin = true }
    end
end)

function game.join(player)
    player.Player = { name = player.tw_player.name }
    player.Position = random_position()
    player.Velocity = true
end
