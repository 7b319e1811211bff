-- Makes the standard library give a script the same results when its session is replayed.
--
-- LuaJIT places a string key by an id that it draws at random, and any other object by its address.
-- So the order of `pairs` and `next` differs in each process. They follow a sorted order instead
-- whenever a replay could depend on it: until the session runs, and while it is recorded.
local error_policy = require "tickwire.error_policy"
local handles = require "tickwire.handles"
local host = require "tickwire.host"
local native = require "tickwire.native"

local bridge, Entity = native.bridge, handles.Entity
local raw_next, raw_pairs, rawget, type, sort = next, pairs, rawget, type, table.sort

local NUMBER, STRING, BOOLEAN, ENTITY, OBJECT = 1, 2, 3, 4, 5
local RANKS = { number = NUMBER, string = STRING, boolean = BOOLEAN }

---@param key any
---@return integer
local function rank_of(key)
    return RANKS[type(key)] or getmetatable(key) == Entity and ENTITY or OBJECT
end

local has_warned = false

local function warn_of_objects()
    if error_policy.active and not has_warned then
        has_warned = true
        host.warn("a loop goes over keys that are tables, functions or cdata; their order is not "
            .. "fixed, so a replay may differ")
    end
end

---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
    local rank, other_rank = rank_of(a), rank_of(b)
    if rank ~= other_rank then
        return rank < other_rank
    elseif rank <= STRING then
        return a < b
    elseif rank == BOOLEAN then
        return b and not a
    elseif rank == ENTITY then
        return handles.id(a) < handles.id(b)
    end
    warn_of_objects()
    return ("%p"):format(a) < ("%p"):format(b)
end

-- Keys of one plain type are sorted without a call into Lua for each comparison.
---@param map table
---@return any[]
local function sorted_keys(map)
    local keys, count, first_rank = { at = 1 }, 0, nil
    local is_plain, is_sequence = true, true
    for key in raw_next, map do
        count = count + 1
        keys[count] = key
        first_rank = first_rank or rank_of(key)
        is_plain = is_plain and first_rank <= STRING and RANKS[type(key)] == first_rank
        is_sequence = is_sequence and is_plain and key == count
    end
    if not is_sequence then
        sort(keys, not is_plain and precedes or nil)
    end
    return keys
end

local function least_entry(map)
    local least
    for key in raw_next, map do
        if least == nil or precedes(key, least) then
            least = key
        end
    end
    if least == nil then
        return nil
    end
    return least, rawget(map, least)
end

-- The number of keys that do not come after this one.
local function count_through(keys, key)
    local low, high = 0, #keys
    while low < high do
        local middle = math.floor((low + high) / 2)
        if precedes(key, keys[middle + 1]) then
            high = middle
        else
            low = middle + 1
        end
    end
    return low
end

-- For each table that a loop is going through: its sorted keys, and the index `at` of the last.
local traversals = setmetatable({}, { __mode = "k" })

-- The first entry needs no sorting, since `next(t)` is often only a test for an empty table.
local function ordered_next(map, previous)
    if previous == nil then
        traversals[map] = nil
        return least_entry(map)
    end
    local keys = traversals[map] or sorted_keys(map)
    local at = rawequal(keys[keys.at], previous) and keys.at or count_through(keys, previous)
    for index = at + 1, #keys do
        local value = rawget(map, keys[index])
        if value ~= nil then -- the loop has not removed it
            traversals[map], keys.at = keys, index
            return keys[index], value
        end
    end
    traversals[map] = nil
    return nil
end

local function next(map, previous)
    if bridge.is_unordered or type(map) ~= "table" then
        return raw_next(map, previous)
    end
    return ordered_next(map, previous)
end

_G.next = next

function _G.pairs(map) -- luacheck: ignore 122
    local iterate, state, first = raw_pairs(map)
    return iterate == raw_next and next or iterate, state, first
end

-- A replay gets the times that the session got.

local clock, date, time = os.clock, os.date, os.time

---@param actual number
---@return number
local function observed(actual)
    return bridge.world == nil and actual or bridge.observe(bridge.world, actual)
end

function _G.os.clock() -- luacheck: ignore 122
    return observed(clock())
end

function _G.os.time(moment) -- luacheck: ignore 122
    if moment ~= nil then
        return time(moment)
    end
    return observed(time())
end

function _G.os.date(format, moment) -- luacheck: ignore 122
    return date(format, moment or observed(time()))
end
