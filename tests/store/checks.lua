-- What tw.store refuses at once, and what it leaves to the reply.
local tw = require "tickwire"
local game = tw.game { name = "checks" }

local MISUSE = {
    ["must be one of add_score"] = { "fetch", "c", "k" },
    ["the collection of tw.store must be"] = { "get" },
    ["the key of tw.store must be"] = { "get", "c" },
    ["takes no 4"] = { "put", "c", "k", { gold = 1 } },
    ["only first_rank, if_version"] = { "put", "c", "k", value = 1, version = 2 },
    ["needs a .value"] = { "put", "c", "k" },
    ["needs a score"] = { "add_score", "c", "k" },
    ["only with an action that sets one"] = { "put", "c", "k", value = 1, score = 2 },
    ["must be a whole number, not 0.5"] = { "add_score", "c", "k", score = 0.5 },
    ["must be a whole number, not nan"] = { "add_score", "c", "k", score = 0 / 0 },
    ["from 1 to 9007199254740992, not 0"] = { "delete", "c", "k", if_version = 0 },
    ["and nothing else"] = { { "delete", "c", "k" }, if_version = 2 },
}

local function fails(cause)
    return function(reply)
        return not reply.ok and not reply.conflict and reply.error:find(cause)
    end
end

local function gives(json)
    return function(reply) return reply.ok and tw.to_json(reply.rows) == json end
end

local CALLS = {
    { { "get", "c", "a\0b" }, fails "a key must" },
    { { "put", "c", "k", value = { name = ("é"):sub(1, 1) } }, fails "a value was refused" },
    { { "add_score", "c", "k", score = 1 / 0 }, fails "a score must" },
    { { "top", "c", limit = 1e9 }, fails "a page can have" },
    { {}, gives "{}" },
    { { "get", "c", 7 }, gives '[{"key":"7","score":0,"version":1}]' },
    { { "set_score", "c", 7, value = false, score = -3LL },
        gives '[{"key":"7","rank":1,"score":-3,"value":false,"version":2}]' },
}

local function check_misuse()
    for cause, step in pairs(MISUSE) do
        local ok, problem = pcall(tw.store, step)
        assert(not ok and problem:find(cause, 1, true), problem)
    end
end

function game.start()
    for _, call in ipairs(CALLS) do
        tw.store(call[1])
    end
end

local passed = 0

function game.reply(_, reply)
    assert(CALLS[passed + 1][2](reply), tw.to_json(reply))
    passed = passed + 1
    if passed == #CALLS then
        check_misuse()
        print "all checks passed"
    end
end
