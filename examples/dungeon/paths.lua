-- For bot.lua: the way through a map to the nearest goal, by a breadth-first search.
local WALL, STAIRS = ("#>"):byte(1, 2)
local NEAR_ENOUGH = 0.2

---@param distance number
---@return integer
local function direction(distance)
    return distance > NEAR_ENOUGH and 1 or distance < -NEAR_ENOUGH and -1 or 0
end

---@param text string # the map's; a tile is known by its offset in it
---@param from { x: number, y: number }
---@param goals { x: number, y: number }[] # if there are none, the goal is the stairs
---@return integer x, integer y # the controls for the first step
return function(text, from, goals)
    local stride, is_goal = text:find "\n", {}
    for _, goal in ipairs(goals) do
        is_goal[math.floor(goal.y) * stride + math.floor(goal.x)] = true
    end
    local start = math.floor(from.y) * stride + math.floor(from.x)
    local queue, first_step, neighbours = { start }, { [start] = start }, { 1, -1, stride, -stride }
    for _, tile in ipairs(queue) do
        if is_goal[tile] or #goals == 0 and text:byte(tile + 1) == STAIRS then
            local x, y = first_step[tile] % stride, math.floor(first_step[tile] / stride)
            return direction(x + 0.5 - from.x), direction(y + 0.5 - from.y)
        end
        for _, offset in ipairs(neighbours) do
            local next = tile + offset
            if not first_step[next] and (text:byte(next + 1) or WALL) ~= WALL then
                first_step[next] = tile == start and next or first_step[tile]
                table.insert(queue, next)
            end
        end
    end
    return 0, 0
end
