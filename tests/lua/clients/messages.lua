-- Plays games/messages.lua.
local check = require "check"

local equal, fails = check.equal, check.fails

return function(connect, wait)
    local client = connect { address = "rig", predict = function(entity, dt)
        entity.Dart.x = entity.Dart.x + dt
    end }
    local kept = {}
    local function await(kind)
        kept[kind] = kept[kind] or {}
        while not kept[kind][1] do
            wait()
            for change in client:changes() do
                kept[change.kind] = kept[change.kind] or {}
                table.insert(kept[change.kind], change)
            end
        end
        return table.remove(kept[kind], 1)
    end
    local function ask(verb, number)
        return assert(client:request("Ask", { verb = verb, number = number }))
    end

    equal(client:request("Ask"), false)
    await("spawned")
    equal(client:player().tw_profile.name, "Ada")
    equal(client:player().tw_profile.away, false)

    local later, double, wrong = ask("later"), ask("double", 21), ask("fly")
    local answer, refusal = await("answered"), await("refused")
    assert(answer.request == double and answer.name == "Ask" and answer.data.number == 42)
    assert(refusal.request == wrong and refusal.reason == "cannot fly")
    answer = await("answered")
    assert(answer.request == later and not answer.data)

    local stand_in = assert(client:spawn(7, { Dart = { x = 1 } }))
    local unmatched = client:spawn(8, { Dart = true })
    ask("throw", 7)
    for _ = 1, 5 do
        wait()
    end
    assert(stand_in.Dart.x > 1)
    local dart, confirmed = await("answered").data.dart, await("confirmed")
    assert(dart.Dart and confirmed.entity == stand_in and confirmed.successor == dart)
    equal(await("withdrawn").entity, unmatched)
    fails("Dart has no field y", function() client:spawn(9, { Dart = { y = 1 } }) end)
    fails("a key and a table", function() client:spawn({ Dart = true }) end)

    ask("download", 70000)
    local progress, map = await("progress"), await("payload")
    assert(progress.name == "map" and progress.size == 70000 and progress.received < 70000)
    assert(map.data == ("\0\1\2\3\4\5\6"):rep(10000))
    equal(await("payload").data, "")
end
