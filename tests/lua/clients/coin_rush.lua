-- Moves around and into the walls, predicted with the example's own movement code.
local check = require "check"
local movement = require "movement"

return function(connect, wait)
    local client = connect { predict = movement.step }
    local blasts, settled, lead, walls = 0, nil, 0, 0
    for frame = 1, 1560 do
        local angle = math.floor(frame / 200) * 2.4
        client:input { x = math.cos(angle), y = math.sin(angle), bomb = frame % 200 == 0 }
        wait()
        for change in client:changes() do
            blasts = blasts + (change.name == "Blast" and 1 or 0)
        end
        -- Until the clocks agree, inputs may be late.
        settled = settled or frame == 200 and client:status()
        if settled then
            local drawn, newest = client:player().Position, client:player():newest("Position")
            lead = math.max(lead, math.abs(drawn.x - newest.x))
            walls = walls + ((newest.x == 0 or newest.x == movement.WIDTH) and 1 or 0)
        end
    end
    local status = client:status()
    check.equal(status.corrections, settled.corrections)
    check.equal(status.predicted - settled.predicted > 600, true)
    check.equal(lead > 1 and walls > 0, true)
    check.equal(blasts, 7)
    check.equal(select(2, client:each("Player")()).name, "Ada")
end
