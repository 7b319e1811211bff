-- server:store, which takes one step as the game's tw.store does.
local ffi = require "ffi"
local harness = require "tickwire.harness"
local values = require "tickwire.test.values"

-- From <tickwire/test.h> and what it includes.
ffi.cdef [[
typedef struct tw_store_step {
    uint64_t action; const char *collection, *key, *value; uint64_t if_version; int64_t score;
    uint64_t first_rank, limit;
} tw_store_step;
typedef struct tw_row {
    const char *key, *value; uint64_t version; int64_t score; uint64_t rank;
} tw_row;
typedef struct tw_reply {
    uint64_t call; uint32_t outcome, status; const char *error, *body; uint64_t body_size;
    const char *idempotency_key; const tw_row *const *rows; uint32_t row_count, conflict;
} tw_reply;
const tw_reply *tw_test_store_sized(const tw_store_step *step, size_t size);
]]

local ACTIONS = {
    get = 0, put = 1, delete = 2, set_score = 3, add_score = 4, best_score = 5, list = 6, top = 7,
}

---harness.to_json takes a table for a list if it has its length at index 0.
---@param value any
---@return any
local function mark_lists(value)
    if type(value) ~= "table" then
        return value
    end
    local marked = { [0] = #value > 0 and #value or nil }
    for key, member in pairs(value) do
        marked[key] = mark_lists(member)
    end
    return marked
end

---@param step table
---@return { key: string, value: any, version: integer, score: integer, rank: integer? }[]
return function(step)
    values.check_keys(step, "1 2 3 value score first_rank limit", 0)
    local fields = {
        action = ACTIONS[step[1]] or error("the store has no action " .. values.show(step[1]), 0),
        collection = step[2], key = step[3],
        value = step.value ~= nil and harness.to_json(mark_lists(step.value)) or nil,
        score = step.score, first_rank = step.first_rank, limit = step.limit,
    }
    local reply =
        ffi.C.tw_test_store_sized(ffi.new("tw_store_step", fields), ffi.sizeof "tw_store_step")
    local rows = {}
    for i = 1, reply.row_count do
        local row = reply.rows[i - 1]
        rows[i] = {
            key = ffi.string(row.key), value = harness.from_json(ffi.string(row.value), {}),
            version = tonumber(row.version), score = tonumber(row.score),
            rank = row.rank ~= 0 and tonumber(row.rank) or nil,
        }
    end
    return rows
end
