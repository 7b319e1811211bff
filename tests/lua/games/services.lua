-- JSON, timers, and the misuse of calls.
local check = require "check"
local tw = require "tickwire"

local game = tw.game { name = "services" }
tw.component("Bag", { id = "u64", weight = "double", slots = { "u8", count = 2 } })
tw.component("Bell")

local function check_writing()
    check.equal(tw.to_json { b = { 1, 2.5, "é\n" }, a = true, c = {}, d = tw.json_list() },
        '{"a":true,"b":[1,2.5,"é\\n"],"c":{},"d":[]}')
    check.equal(tw.to_json(0.1), "0.1")
    check.equal(tw.to_json(0.1 + 0.2), "0.30000000000000004")
    check.equal(tw.to_json(nil), "null")
    local bag = tw.spawn { Bag = { id = 2ULL ^ 60, weight = 0.5, slots = { 3, 4 } } }
    check.equal(tw.to_json(bag.Bag), '{"id":"1152921504606846976","slots":[3,4],"weight":0.5}')

    local circle, wide = {}, { 1 }
    circle.next = circle
    for _ = 1, 40 do
        wide = { wide, wide }
    end
    check.fails("cannot contain itself", function() tw.to_json(circle) end)
    check.fails("up to 1000000 values", function() tw.to_json(wide) end)
    check.fails("cannot hold entity", function() tw.to_json { bag } end)
    check.fails("cannot hold nan", function() tw.to_json(0 / 0) end)
    check.fails("cannot hold a function", function() tw.to_json { f = print } end)
    check.fails("a list with no gaps", function() tw.to_json { 1, x = 2 } end)
    check.fails("a list with no gaps", function() tw.to_json { [2] = 1 } end)
    check.fails("cannot have 0.5 as a key", function() tw.to_json { [0.5] = 1 } end)
    check.fails("must be UTF-8", function() tw.to_json { { ["\255"] = 1 } } end)
end

local function check_reading()
    local text = '{"a":[],"b":[null,{"c":"\\u0000"}],"id":"76561197960287930","n":-3}'
    check.equal(tw.to_json(tw.from_json(text)), text)
    check.equal(tw.from_json("\239\187\191 76561197960287930\r\n"), "76561197960287930")
    local deepest = ("["):rep(64) .. ("]"):rep(64)
    check.equal(tw.to_json(tw.from_json(deepest)), deepest)
    for bad, cause in pairs {
        [""] = "not JSON", ["<html>"] = "at byte 1", ["[" .. deepest .. "]"] = "64 deep",
        [("["):rep(100000)] = "not JSON",
    } do
        local value, problem = tw.from_json(bad)
        assert(value == nil and problem:find(cause), problem)
    end
end

local function check_misuse()
    check.fails("needs a .url", function() tw.http {} end)
    check.fails('takes no "header"', function() tw.http { url = "x", header = {} } end)
    check.fails("given by name", function() tw.http { url = "x", headers = { "A", "b" } } end)
    check.fails("must be a string", function() tw.http { url = "x", arguments = { {} } } end)
    check.fails("cannot hold a NUL", function() tw.http { url = "x", body = "a\0b" } end)
    check.fails("up to 60 seconds", function() tw.http { url = "x", timeout_seconds = 61 } end)
    check.fails("is for admit, join and back", function() tw.login() end)
    check.fails("must be a number", function() tw.timer "5" end)
end

function game.start()
    check_writing()
    check_reading()
    tw.timer(0.05):despawn()
    local timer = tw.timer(0.1)
    timer.Bell = true
    check.equal(tw.remaining(timer), 0.1)
    check.equal(tw.remaining(nil), 0)
end

function game.timer(timer)
    check.equal(timer.Bell, true)
    check.equal(tw.tick(), 3)
    check_misuse()
    print "passed"
end
