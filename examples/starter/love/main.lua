-- Move with the arrow keys: love love [ADDRESS]
local tickwire = require "tickwire_client"

local client, state

-- The same step as in the game, so that your own dot moves at once.
local function walk(entity, dt)
    local position, input = entity.Position, entity.Stick
    position.x = position.x + 200 * input.x * dt
    position.y = position.y + 200 * input.y * dt
end

local function axis(less, more)
    return (love.keyboard.isDown(more) and 1 or 0) - (love.keyboard.isDown(less) and 1 or 0)
end

function love.load(arguments)
    client = tickwire.connect { address = arguments[1] or "127.0.0.1", predict = walk }
    love.graphics.setBackgroundColor(0.07, 0.13, 0.2)
end

function love.update()
    client:input { x = axis("left", "right"), y = axis("up", "down") }
    state = client:poll(love.timer.getTime())
end

function love.draw()
    for entity, position in client:each "Position" do
        love.graphics.setColor(entity:owned() and { 1, 0.84, 0 } or { 0.53, 0.81, 0.92 })
        love.graphics.circle("fill", position.x, position.y, 8)
    end
    love.graphics.print(state == "closed" and client:error() or "", 10, 10)
end

function love.quit()
    client:close()
end
