-- The walls. A map is a text, with a line for each row, and a letter for each tile of one metre:
--   # wall    ~ water    $ stall    . floor    < entrance    > stairs
local tw = require "tickwire"

local map = { WIDTH = 36, HEIGHT = 22 }

local BODY_RADIUS = 0.3

-- Its entity has no position, so every player sees it.
tw.component("Map", { text = { "string", bytes = 1023 } }, { sync = "all" })

local rows -- a copy that is quick to read; a reload or a restart resets it

---@return string[]
local function get_rows()
    if not rows then
        rows = {}
        for row in tw.single("Map").Map.text:gmatch "%S+" do
            table.insert(rows, row)
        end
    end
    return rows
end

---@param x number
---@param y number
---@return string letter # empty outside the map
function map.tile(x, y)
    local row, column = get_rows()[math.floor(y) + 1], math.floor(x) + 1
    return row and column > 0 and row:sub(column, column) or ""
end

local IS_FLOOR = { ["."] = true, ["<"] = true, [">"] = true }

---@param x number
---@param y number
---@return boolean?
local function fits(x, y)
    local r = BODY_RADIUS
    return IS_FLOOR[map.tile(x - r, y - r)] and IS_FLOOR[map.tile(x + r, y - r)]
        and IS_FLOOR[map.tile(x - r, y + r)] and IS_FLOOR[map.tile(x + r, y + r)]
end

---Moves along each axis in turn, so that a body slides along a wall.
---@param at { x: number, y: number }
---@param dx number
---@param dy number
function map.move(at, dx, dy)
    if dx ~= 0 and fits(at.x + dx, at.y) then
        at.x = at.x + dx
    end
    if dy ~= 0 and fits(at.x, at.y + dy) then
        at.y = at.y + dy
    end
end

---@return { x: number, y: number } # a random place within a tile of the entrance
function map.entrance()
    for y, row in ipairs(get_rows()) do
        local x = row:find("<", 1, true)
        if x then
            return { x = x - 1.5 + 2 * math.random(), y = y - 1.5 + 2 * math.random() }
        end
    end
    error "the map has no entrance"
end

return map
