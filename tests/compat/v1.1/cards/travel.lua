-- Trips between sessions. A trip is a transfer, perhaps after a call that finds the session. The
-- request for it is answered as the player departs, or refused with the reason.
local tw = require "tickwire"

local travel = {}

-- On a trip's call. That is the player's only child, so one who leaves also leaves the queue.
local Trip = tw.behaviour("Trip", { request = "u64", is_transfer = "bool" })

---@param player table
---@return table? call
function travel.trip_of(player)
    return player:sources("ChildOf")[1]
end

---@param player table
---@param session string
---@param request integer?
function travel.move(player, session, request)
    local call = tw.transfer(session, player)
    call.Trip = { request = request, is_transfer = true }
    call:relate("ChildOf", player)
end

---@param player table
---@param query table As for tw.find
---@param request integer
function travel.find(player, query, request)
    local call = tw.find(query)
    call.Trip = { request = request }
    call:relate("ChildOf", player)
end

---@param player table?
function travel.stop_finding(player)
    local call = player and travel.trip_of(player)
    if call and not call.Trip.is_transfer then
        tw.answer(call.Trip.request)
        call:despawn()
    end
end

function Trip:reply(reply)
    if not reply.ok then
        tw.refuse(self.request, reply.error)
    elseif not self.is_transfer then
        travel.move(self.entity:target "ChildOf", reply.body, self.request)
    end
end

tw.hook("away", travel.stop_finding)

tw.hook("depart", function(player, cause)
    local call = cause == "transferred" and travel.trip_of(player)
    if call then
        tw.answer(call.Trip.request)
    end
end)

return travel
