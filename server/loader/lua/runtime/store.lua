-- tw.store: turns tables into the steps of a call to the store.
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local json = require "tickwire.json"
local native = require "tickwire.native"
local options = require "tickwire.options"

local C = ffi.C

local store = { ABSENT = 1 }

local to_action = options.one_of {
    get = C.TW_STORE_GET, put = C.TW_STORE_PUT, delete = C.TW_STORE_DELETE,
    set_score = C.TW_STORE_SET_SCORE, add_score = C.TW_STORE_ADD_SCORE,
    best_score = C.TW_STORE_BEST_SCORE, list = C.TW_STORE_LIST, top = C.TW_STORE_TOP,
}

-- A player's text must only make the call fail. Where C could not be given that text, it gets a
-- byte that is not UTF-8, which the store refuses.
local NOT_UTF8 = "\255"

---@param value any
---@param what string
---@return string
local function to_name(value, what)
    local name = type(value) == "number" and ("%.16g"):format(value) or options.text(value, what)
    return name:find("\0", 1, true) and NOT_UTF8 or name
end

---@param value any
---@param what string
---@return integer # one beyond the store's limit, if it is anywhere beyond it
local function to_score(value, what)
    if ffi.istype("int64_t", value) or ffi.istype("uint64_t", value) then
        value = tonumber(value)
    end
    if options.number(value, what) ~= math.floor(value) then
        errors.fail("%s must be a whole number, not %s", what, errors.show(value))
    end
    return math.max(-2 ^ 53, math.min(value, 2 ^ 53))
end

local RULES = {
    value = function(value) return json.try_encode(value) or NOT_UTF8 end,
    if_version = options.whole(store.ABSENT, 2 ^ 53), score = to_score,
    first_rank = options.whole(1, 2 ^ 53), limit = options.whole(1, 2 ^ 53),
}

---@param step table
---@return table fields of a tw_store_step
local function read_step(step)
    local fields = options.read(step, RULES, "tw.store", 3)
    fields.action = to_action(step[1], "the action of tw.store")
    fields.collection = to_name(step[2], "the collection of tw.store")
    if step[3] ~= nil or fields.action < C.TW_STORE_LIST then
        fields.key = to_name(step[3], "the key of tw.store")
    end
    if step[1]:find "_score" and not fields.score then
        errors.fail("%s of tw.store needs a score", step[1])
    end
    return fields
end

-- Protects the steps' texts from the garbage collector while C reads them.
local anchor = {} -- luacheck: ignore 241

---@param request table a step, or a list of them
---@return table call
function store.start(request)
    errors.expect(request, "table", "the argument of tw.store")
    local is_list = type(request[1]) == "table" or next(request) == nil
    local steps = {}
    for i, step in ipairs(is_list and request or { request }) do
        steps[i] = read_step(errors.expect(step, "table", "each step of tw.store"))
    end
    if is_list and (#options.sorted_keys(request) > 0 or table.maxn(request) > #steps) then
        errors.fail("a transaction of tw.store must be a list of steps, and nothing else")
    end
    local array = ffi.new("tw_store_step[?]", #steps)
    for i, fields in ipairs(steps) do
        array[i - 1] = fields
    end
    anchor.steps = steps
    local call = C.tw_store_sized(native.world(), array, #steps, ffi.sizeof "tw_store_step")
    anchor.steps = nil
    native.check(call ~= 0)
    return handles.wrap(call)
end

return store
