-- Makes `a, b = b, a` work on structs. Lua reads two references and then assigns twice, so the
-- second assignment would copy what the first has just written. This module remembers what recent
-- copies replaced, and tells when a reference stands for that old value.
--
-- A place is a struct or an array in the world: its `address`, the same as a numeric `key`, its
-- `converter` and its entity's `id`. One from a reference has the `clock` at which that was made.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local native = require "tickwire.native"

local bridge, new_table = native.bridge, native.new_table

local GENERATION_BYTES, RECORD_BYTES = 2 ^ 20, 512
local MAX_CYCLE, STAMPS = 64, 2 ^ 32

local swaps = {}

-- The last copy to each place, by key. Two generations bound the memory.
local recent, older, recent_bytes = {}, {}, 0

local clock = 0 -- of the last copy

---@param stamp integer that a reference was made with
---@return integer clock
function swaps.clock_at(stamp)
    return bridge.clock - (bridge.stamp - stamp) % STAMPS
end

local function bytes_of(place)
    return ffi.string(place.address, place.converter.size)
end

-- A value may move, so its address alone does not identify a place.
local function is_same(a, b)
    return a.key == b.key and a.id == b.id and a.converter == b.converter
end

local function last_copy_to(place)
    local record = recent[place.key] or older[place.key]
    return record and record.clock > bridge.call_clock and is_same(record.target, place) and record
end

-- Whether `record` is the end of a chain of copies that began with the value still in `target`.
-- The second result says whether the copies all read their places before those were replaced.
local function closes_cycle(record, target)
    local in_order = true
    for _ = 1, MAX_CYCLE do
        if is_same(record.source, target) then
            return record.source_bytes == bytes_of(target), in_order
        end
        local following = last_copy_to(record.source)
        if not following then
            return false
        end
        in_order, record = in_order and following.clock > record.clock, following
    end
    return false
end

-- Returns the bytes that `source` held when its reference was made, if they are what a copy should
-- get. That is so for an array's element that one copy has replaced since, in this call, and for
-- any place whose copy to `target` completes a swap. `target` is optional.
function swaps.replaced_bytes(source, target)
    local record = source.clock < clock and last_copy_to(source)
    if not record or source.clock >= record.clock or source.clock < record.previous_clock
        or ffi.string(record.after, source.converter.size) ~= bytes_of(source) then
        return nil
    elseif source.converter.is_element then
        return record.before
    elseif target then
        local closes, in_order = closes_cycle(record, target)
        if closes and not in_order then
            errors.fail("a value was replaced before it was read: to rotate values, "
                .. "assign copies made with tw.copy")
        end
        return closes and record.before or nil
    end
end

-- Call this just before `bytes`, which came from `source`, are written to `target`.
function swaps.record(target, source, bytes)
    local previous = last_copy_to(target)
    if recent_bytes > GENERATION_BYTES then
        recent, older, recent_bytes = {}, recent, 0
    end
    clock = bridge.clock + 1
    bridge.clock, bridge.stamp = clock, clock % STAMPS
    recent_bytes = recent_bytes + RECORD_BYTES + 3 * target.converter.size
    local record = new_table(0, 7)
    record.target, record.before, record.after = target, bytes_of(target), bytes
    record.source, record.source_bytes = source, bytes_of(source)
    record.clock, record.previous_clock = clock, previous and previous.clock or bridge.call_clock
    recent[target.key] = record
end

return swaps
