-- Calls and timers with behaviours. Each method logs a line, and the last call has none.
local tw = require "tickwire"
local game = tw.game { name = "completions", on_error = "log", run_while_empty = true }

local First = tw.behaviour("First", { label = "string" })
local Second = tw.behaviour "Second"
local Plain = tw.behaviour "Plain"
Plain.timer = 5 -- not a method

local order = {}

function First:reply(reply)
    order[#order + 1] = self.label .. " " .. reply.outcome
    assert(self.label ~= "broken")
    if self.label == "cancel" then
        self.entity:despawn()
    end
end

function Second.reply()
    order[#order + 1] = "second"
end

function First:timer()
    print(self.label, table.concat(order, ", "))
end

function game.timer(timer)
    print("the game's timer gets", timer.First.label)
end

local Last = tw.behaviour "Last"

function Last.reply()
    local timer = tw.timer(0)
    timer.First, timer.Plain = { label = "due" }, true
    tw.store { "get", "things", "" }
end

function game.start()
    for _, label in ipairs { "both", "cancel", "broken" } do
        local call = tw.store { "get", "things", label }
        call.Second, call.First = true, { label = label }
    end
    tw.store { "put", "things", "key", value = 1, if_version = 9 }.First = { label = "refused" }
    tw.store { "get", "things", "last" }.Last = true
end
