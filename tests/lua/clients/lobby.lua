-- Each client in this folder is a function. It gets `connect`, and `wait`, which runs one frame.
local check = require "check"
local tickwire = require "tickwire_client"

local equal, fails = check.equal, check.fails

local function check_parcel(parcel, me)
    equal(parcel.text, "grüße ")
    equal(parcel.huge, 0xfffffffffffffffeULL)
    equal(parcel.low, -5)
    equal(parcel.who, me)
    equal(parcel.spin.w, 1)
    equal(parcel.slots[2].kind, 7)
    equal(parcel.slots[2].on, true)
    fails("Echo has no field txet", function() print(parcel.txet) end)
end

local function check_errors(client, me)
    fails("syncs no component Plcae", function() print(me.Plcae) end)
    fails("syncs no component Plcae", function() client:bytes_of "Plcae" end)
    client.interpolate = 1
    fails("interpolate must be a boolean", function() client:poll(0) end)
    client.interpolate = true
    fails("name must have no NUL", function() tickwire.connect { name = "a\0b" } end)
    fails("Keys has no field jmup", function() client:input { jmup = true } end)
    fails("Keys.jump cannot hold 1", function() client:input { jump = 1 } end)
    fails("clients cannot send Shot", function() client:send("Shot") end)
    fails("clients cannot send nil", function() client:send() end)
    fails("poll needs the time in seconds, not nil", function() client:poll() end)
    fails("with a colon", function() client.status() end)
    fails("a table of options", function() require("tickwire_client").connect("x") end)
    equal(client:status().waiting, "")
    fails("cannot hold 256", function() client:send("Echo", { slots = { { kind = 256 } } }) end)
    fails("has no element 3", function() client:send("Echo", { slots = { {}, {}, {} } }) end)
    fails("only while predicting", function() me.Parcel = {} end)
end

return function(connect, wait)
    local kept
    fails("no option adress", function() tickwire.connect { adress = "x" } end)
    local client = connect {
        predict = function(entity)
            kept = entity.Parcel
            entity.Parcel = { text = "x", slots = { { on = true }, { kind = 3 } } }
            kept.spin.z, kept.slots[1] = 0.1, kept.slots[2]
            equal(kept.spin.z, 0.100000001490116119384765625)
            equal(kept.slots[1].kind, 3)
            equal(kept.slots[1].on, false)
            equal(type(entity.Keys.jump), "boolean")
        end,
    }
    equal(client:each("Place")(), nil)
    equal(client:single "Place", nil)
    equal(client:send("Echo"), false)
    local events, kinds = {}, {}
    local function play(frames)
        for _ = 1, frames do
            client:input { jump = true }
            wait()
            for change in client:changes() do
                kinds[change.kind] = change.entity or true
                events[change.name or ""] = change.data
            end
        end
    end

    play(120)
    local me, runner = client:player(), client:each("Runner", "Place")()
    equal(me.Secret.pin, 1234)
    equal(me.Runner, nil)
    equal(client:single "Secret", me)
    equal(client:single "Runner", runner)
    equal(me:owned() and not runner:owned(), true)
    equal(runner:newest("Place").x > runner.Place.x, true)
    fails("lasts only for its step", function() kept.low = 1 end)
    check_errors(client, me)

    assert(client:send("Echo", {
        text = "grüße über", huge = 0xfffffffffffffffeULL, low = -5, who = me, spin = { w = 1 },
        slots = { [2] = { kind = 7, on = true } },
    }))
    play(60)
    check_parcel(events.Echo, me)
    equal(events.Shot.hit, runner)
    equal(events.Shot.behind > 1, true)
    equal(kinds.teleported, runner)
    equal(kinds.spawned:parent(), me)
    equal(kinds.spawned.Parcel.slots[2].kind, 7)

    client:send("Quit")
    play(30)
    equal(client:error(), "as you wish")
    equal(client:status().cause, "kicked")
    client:close()
    fails("has been closed", function() print(me.Secret) end)
end
