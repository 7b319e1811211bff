-- tw.search: finds entities by where they are, or by where a player saw them.
local catalog = require "tickwire.catalog"
local converters = require "tickwire.converters"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local native = require "tickwire.native"
local options = require "tickwire.options"
local positions = require "tickwire.positions"

local C, world = ffi.C, native.world
local Search, Hits = ffi.typeof("tw_search"), ffi.typeof("tw_hit[?]")

local function point(value, what)
    local vector = converters.as_table(value) or errors.expect(value, "table", what)
    local coordinates = {}
    for i, name in ipairs { "x", "y", "z" } do
        local coordinate = rawget(vector, name) or rawget(vector, i) or i == 3 and 0 or nil
        coordinates[i] = options.number(coordinate, name .. " in " .. what)
    end
    return coordinates
end

local function component(name)
    return catalog.component(name).description
end

local RULES = {
    shape = options.one_of {
        radius = C.TW_RADIUS, box = C.TW_BOX, cell = C.TW_CELL, nearest = C.TW_NEAREST,
        ray = C.TW_RAY,
    },
    at = point, to = point, radius = options.number, with = component, without = component,
    around = positions.of,
    except = handles.id, seen_by = handles.live_id, limit = options.whole(1, 2 ^ 16),
}

return function(arguments)
    local query = options.read(arguments, RULES, "a search")
    if query.around then
        query.at, query.except = query.around, query.except or handles.id(arguments.around)
    elseif not query.at then
        errors.fail("a search needs a place, as in at = { x = 1, y = 2 }")
    end
    local search, size = Search(query), ffi.sizeof(Search)
    local function fill(hits, capacity)
        if query.seen_by then
            return C.tw_rewind_search_sized(world(), query.seen_by, search, size, hits, capacity)
        end
        return C.tw_spatial_search_sized(world(), search, size, hits, capacity)
    end

    local limit = query.limit or (query.shape == C.TW_NEAREST or query.shape == C.TW_RAY) and 1
    local hits, count
    if limit then
        hits = Hits(limit)
        count = math.min(fill(hits, limit), limit)
        native.check_world()
    else
        hits, count = native.list(Hits, fill)
    end

    local found, distances = {}, {}
    for i = 1, count do
        found[i], distances[i] = handles.wrap(hits[i - 1].entity), hits[i - 1].distance
    end
    return found, distances
end
