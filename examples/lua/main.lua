-- The client of Coin Rush, for LÖVE.
--
--     LD_LIBRARY_PATH=build/lib love examples/lua [ADDRESS] [NAME]
local movement = require "movement"
local tickwire = require "tickwire_client"

local graphics = love.graphics

local BLAST_SECONDS, BANNER_SECONDS = 0.4, 3

local client, state
local blasts, victory = {}, nil

function love.load(arguments)
    client = tickwire.connect {
        address = arguments[1] or "127.0.0.1",
        name = arguments[2] or os.getenv("USER") or "player",
        predict = movement.step,
    }
    graphics.setNewFont(16)
    graphics.setBackgroundColor(0.08, 0.1, 0.14)
end

function love.quit()
    client:close()
end

local function axis(less, more)
    local function held(keys)
        return love.keyboard.isScancodeDown(keys) and 1 or 0
    end
    return held(more) - held(less)
end

function love.update()
    local now = love.timer.getTime()
    client:input {
        x = axis({ "a", "left" }, { "d", "right" }),
        y = axis({ "w", "up" }, { "s", "down" }),
        bomb = love.keyboard.isDown("space"),
    }
    state = client:poll(now)
    for change in client:changes() do
        if change.kind == "event" and change.name == "Blast" then
            blasts[change.data] = now
        elseif change.kind == "event" and change.name == "Victory" then
            victory = { name = change.data.name, ends = now + BANNER_SECONDS }
        end
    end
end

local function draw_field(scale, now)
    local function disc(position, radius, ...)
        graphics.setColor(...)
        graphics.circle("fill", position.x * scale, position.y * scale, radius * scale)
    end
    for _, _, position in client:each("Coin", "Position") do
        disc(position, 0.35, 1, 0.8, 0.2)
    end
    for _, _, position in client:each("Bomb", "Position") do
        disc(position, 0.5 + 0.08 * math.sin(20 * now), 0.9, 0.25, 0.2)
    end
    for blast, start_time in pairs(blasts) do
        local remaining = 1 - (now - start_time) / BLAST_SECONDS
        disc(blast, blast.radius, 1, 0.5, 0.2, 0.6 * remaining)
        blasts[blast] = remaining > 0 and start_time or nil
    end
    for entity, player, position in client:each("Player", "Position") do
        disc(position, 0.7, entity == client:player() and { 0.3, 0.9, 0.6 } or { 0.4, 0.6, 1 })
        local x, y = position.x * scale, (position.y - 1.6) * scale
        graphics.printf(player.name, x - 100, y, 200, "center")
    end
end

local function draw_scores()
    local players = {}
    for _, player in client:each("Player") do
        players[#players + 1] = player
    end
    table.sort(players, function(a, b)
        return a.coins > b.coins or a.coins == b.coins and a.name < b.name
    end)
    for rank = 1, math.min(#players, 8) do
        local player = players[rank]
        local line = ("%s   coins %d   wins %d"):format(player.name, player.coins, player.wins)
        graphics.print(line, 12, 20 * rank - 10)
    end
end

function love.draw()
    local now, width, height = love.timer.getTime(), graphics.getDimensions()
    draw_field(width / movement.WIDTH, now)
    graphics.setColor(1, 1, 1, 0.85)
    draw_scores()
    graphics.printf("Arrows or WASD to move, space to drop a bomb", 0, height - 28, width, "center")
    local banner = state == "closed" and client:error() or state ~= "connected" and state .. "..."
        or victory and now < victory.ends and victory.name .. " wins!"
    graphics.printf(banner or "", 0, height / 3, width / 2, "center", 0, 2)
end
