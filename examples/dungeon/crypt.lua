-- A crypt: six random rooms for one party, with an ogre before the stairs. It ends when empty.
local tw = require "tickwire"
local combat = require "combat"
local map = require "map"
local travel = require "travel"

local crypt = {}

local CELL_WIDTH, CELL_HEIGHT = 12, 11 -- each room lies in a cell of this size
local PATH = { { 0, 0 }, { 1, 0 }, { 2, 0 }, { 2, 1 }, { 1, 1 }, { 0, 1 } } -- through the cells
local DWELLERS = {
    { "chest" },
    { "slime", "slime", "slime" },
    { "bat", "bat", "slime", "chest" },
    { "skeleton", "bat", "bat" },
    { "skeleton", "skeleton", "slime", "chest" },
    { "ogre" },
}
local WAIT_FOR_PARTY_SECONDS, WAIT_WHEN_EMPTY_SECONDS = 15, 1

tw.component("Crypt", { seconds_left = "float" }) -- until it ends, if it stays empty
tw.component("Boss", {}, { sync = "all" })

---@alias Box { left: integer, top: integer, right: integer, bottom: integer }

---@param cell integer[]
---@return Box room, integer x, integer y # the last two are a tile well inside it
local function random_room(cell)
    local x, y = cell[1] * CELL_WIDTH + math.random(6, 7), cell[2] * CELL_HEIGHT + math.random(5, 6)
    return {
        left = x - math.random(3, 4), right = x + math.random(3, 4),
        top = y - math.random(2, 3), bottom = y + math.random(3, 4),
    }, x, y
end

---@param tiles string[][]
---@param box Box
local function dig(tiles, box)
    for y = box.top, box.bottom do
        for x = box.left, box.right do
            tiles[y][x] = "."
        end
    end
end

---@param x1 integer
---@param y1 integer
---@param x2 integer
---@param y2 integer
---@return Box # two tiles wide
local function corridor(x1, y1, x2, y2)
    return {
        left = math.min(x1, x2), right = math.max(x1, x2) + 1,
        top = math.min(y1, y2), bottom = math.max(y1, y2) + 1,
    }
end

---@param room Box
---@param kinds string[]
local function populate(room, kinds)
    for _, kind in ipairs(kinds) do
        local x, y = math.random(room.left, room.right), math.random(room.top, room.bottom)
        combat.spawn_monster(kind, { x = x - 0.5, y = y - 0.5 }).Boss = kind == "ogre" or nil
    end
end

---@return string[][]
local function solid_rock()
    local tiles = {}
    for y = 1, map.HEIGHT do
        tiles[y] = {}
        for x = 1, map.WIDTH do
            tiles[y][x] = "#"
        end
    end
    return tiles
end

function crypt.start()
    local tiles, centres = solid_rock(), {}
    for i, cell in ipairs(PATH) do
        local room, x, y = random_room(cell)
        local last = centres[i - 1] or { x = x, y = y }
        dig(tiles, room)
        dig(tiles, corridor(last.x, last.y, x, last.y))
        dig(tiles, corridor(x, last.y, x, y))
        populate(room, DWELLERS[i])
        centres[i] = { x = x, y = y }
    end
    tiles[centres[1].y][centres[1].x] = "<"
    tiles[centres[#PATH].y][centres[#PATH].x] = ">"

    local rows = {}
    for y, row in ipairs(tiles) do
        rows[y] = table.concat(row)
    end
    tw.spawn {
        Map = { text = table.concat(rows, "\n") },
        Crypt = { seconds_left = WAIT_FOR_PARTY_SECONDS },
    }
end

---The party has come, or after a restart it no longer will.
function crypt.stop_waiting()
    tw.single("Crypt").Crypt.seconds_left = WAIT_WHEN_EMPTY_SECONDS
end

crypt.join = crypt.stop_waiting

---@param state { seconds_left: number }
---@param dt number
local function end_when_empty(_, state, dt)
    if tw.count "tw_player" == 0 then
        state.seconds_left = state.seconds_left - dt
    end
    if state.seconds_left < 0 then
        tw.end_session()
    end
end

---Once the ogre is dead, a hero on the stairs takes the whole party home.
---@param at { x: number, y: number }
local function take_stairs(_, at)
    if map.tile(at.x, at.y) == ">" and tw.count "Boss" == 0 then
        local party = {}
        for player in tw.each { with = "Hero", without = "Travelling" } do
            party[#party + 1] = player
        end
        travel.go_home(party)
    end
end

---@param game table
function crypt.setup(game)
    game.max_players, game.run_while_empty = travel.PARTY_SIZE, true
    tw.system("end_when_empty", { "Crypt" }, end_when_empty)
    tw.system("take_stairs", { "Position", with = "Hero", every = 10 }, take_stairs)
end

return crypt
