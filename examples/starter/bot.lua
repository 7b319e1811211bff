-- A bot that wanders about. Run ten with: tickwire-bot 127.0.0.1 --script bot.lua

-- The stick that leads from one coordinate to another, or 0 once that is near.
local function towards(from, to)
    return math.abs(to - from) < 40 and 0 or to > from and 1 or -1
end

return function(client, bot)
    bot:await(function() return client:player().Position end)
    while true do
        local x, y = math.random(600), math.random(400)
        bot:check("a bot reaches its goal", bot:await(function()
            local at = client:player().Position
            local stick = { x = towards(at.x, x), y = towards(at.y, y) }
            client:input(stick)
            return stick.x == 0 and stick.y == 0
        end))
        bot:sleep(0.2)
    end
end
