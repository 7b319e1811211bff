-- One tick of a player's movement. The server runs it, and the client runs it ahead of the server.
local WIDTH, HEIGHT = 40, 30
local THRUST, DRAG = 60, 5

local movement = { WIDTH = WIDTH, HEIGHT = HEIGHT }

local function advance(place, speed, push, limit, dt)
    speed = speed + (push * THRUST - speed * DRAG) * dt
    place = place + speed * dt
    if place < 0 or place > limit then
        return math.min(math.max(place, 0), limit), -speed
    end
    -- Coming to a full stop saves sending ever smaller speeds.
    return place, (push == 0 and math.abs(speed) < 0.05) and 0 or speed
end

function movement.step(player, dt)
    local position, velocity, controls = player.Position, player.Velocity, player.Controls
    local length = math.max(1, math.sqrt(controls.x * controls.x + controls.y * controls.y))
    position.x, velocity.x = advance(position.x, velocity.x, controls.x / length, WIDTH, dt)
    position.y, velocity.y = advance(position.y, velocity.y, controls.y / length, HEIGHT, dt)
end

return movement
