-- Times game.lua's transfers up to the destination's first snapshot: from the call, and from the
-- source's last snapshot. The client hears of each half a round trip late, which cancels out.
local TRIPS = tonumber(os.getenv "TRIPS") or 48

return function(client, bot)
    local since_call, since_snapshot
    bot:listen(function(change)
        if change.name == "Going" then
            since_call = bot:stopwatch "from the call"
        elseif change.kind == "changed" and change.name == "Pulse" then
            since_snapshot = bot:stopwatch "between snapshots"
        end
    end)
    local first = bot:await(function() return client:player().Trips end).count
    bot:await(function() return since_snapshot end)
    for trip = first + 1, first + TRIPS do
        bot:sleep(0.2 + 0.1 * math.random())
        client:send "Go"
        bot:check("arrives", bot:await(function()
            local trips = client:player().Trips
            return trips and trips.count == trip
        end, 30))
        since_call()
        since_snapshot()
    end
end
