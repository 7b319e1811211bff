-- How long a transfer takes, on the virtual clock, in the game of tools/bench/transfer.
local test = require "tickwire.test"

local function count_ticks(server, condition)
    local ticks = 0
    while not condition() do
        server:step(1)
        ticks = ticks + 1
    end
    return ticks
end

test("a player joins the destination within 3 ticks of the call", function(server)
    local ada = server:join { guest_key = "ada" }
    for _ = 1, 16 do
        server:step(10)
        ada:send "Go"
        local to = server:await_event(ada, "Going").to
        local ticks = count_ticks(server, function() return server:world(to):all("Trips")[1] end)
        assert(ticks <= 3, ("%d ticks to %s"):format(ticks, to))
    end
end)

-- The harness polls a client only once a tick, which can delay its answer to the welcome by one.
test("a player is without snapshots for up to 3 ticks and a round trip", function(server)
    -- The round trip is 6 ticks.
    local ada = server:join { guest_key = "ada", latency_ms = 198, interpolate = false }
    for trip = 1, 16 do
        server:step(10)
        ada:send "Go"
        local last_pulse, silent = nil, 0
        server:await(function()
            local player = ada:player()
            local is_over = player.Trips and player.Trips.count == trip
            local pulse = not is_over and player.Pulse and player.Pulse.tick or last_pulse
            last_pulse, silent = pulse, pulse == last_pulse and silent + 1 or 0
            return is_over
        end)
        assert(silent > 6 and silent <= 3 + 6 + 1, ("%d ticks on trip %d"):format(silent, trip))
    end
end)
