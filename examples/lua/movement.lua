-- One tick of a player's movement. The server runs it, and the client runs it ahead of the server.
local WIDTH, HEIGHT = 40, 30
local THRUST, DRAG = 60, 5

local movement = { WIDTH = WIDTH, HEIGHT = HEIGHT }

local function advance(position, speed, thrust, limit, dt)
    speed = speed + (thrust * THRUST - speed * DRAG) * dt
    position = position + speed * dt
    if position < 0 or position > limit then
        return math.min(math.max(position, 0), limit), -speed
    end
    -- Stop completely, or the server would keep sending smaller and smaller speeds.
    return position, (thrust == 0 and math.abs(speed) < 0.05) and 0 or speed
end

function movement.step(player, dt)
    local position, velocity, controls = player.Position, player.Velocity, player.Controls
    if not position or not velocity then
        return
    end
    local length = math.max(1, math.sqrt(controls.x * controls.x + controls.y * controls.y))
    position.x, velocity.x = advance(position.x, velocity.x, controls.x / length, WIDTH, dt)
    position.y, velocity.y = advance(position.y, velocity.y, controls.y / length, HEIGHT, dt)
end

return movement
