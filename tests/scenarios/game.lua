-- The game that the scenarios play. It does what its clients order.
local tw = require "tickwire"

local game = tw.game { name = "scenarios", position = "Position", settings = { seats = 8 } }

local axis = { "float", precision = 0.01, motion = "linear" }
local bag = { items = { { kind = "u8", count = "u16" }, list = 4 } }

tw.use "tw_spawn_key"
tw.component("Position", { x = axis, y = axis }, { sync = "all", predicted = true })
tw.component("Marker", { number = "u32" }, { sync = "all" })
tw.component("Bag", bag, { sync = "all" })
tw.input("Stick", { x = { "i8", min = -1, max = 1 } })
tw.event("Order", { verb = "string", number = "u32" })
tw.event("Notice", { text = "string", number = "u32" })
tw.event("Pack", bag)
tw.event("Sample", {
    flag = "bool", i8 = "i8", u8 = "u8", i16 = "i16", u16 = "u16", i32 = "i32", u32 = "u32",
    i64 = "i64", u64 = "u64", f32 = "float", f64 = "double", turn = "quat", who = "entity",
    text = "string", triple = { "i16", count = 3 },
})

function game.setup()
    game.max_players = tw.setting "seats"
end

function game.admit(who)
    local login = tw.login()
    return who.name == "mallory" and ("not with %s %s"):format(login.client_version, login.token)
        or nil
end

function game.join(player)
    player.Position = { x = 0, y = 0 }
    player:send("Notice", { text = player.tw_player.name })
end

tw.system("walk", { "Position", "Stick" }, function(_, position, stick, dt)
    position.x = position.x + 3 * stick.x * dt
end)

tw.on("Pack", function(player, pack)
    player.Bag = pack
    player:send("Pack", pack)
end)

-- Every type, at the ends of its range.

local function sample_for(player)
    return {
        flag = true, i8 = -128, u8 = 255, i16 = -32768, u16 = 65535, i32 = -2 ^ 31,
        u32 = 2 ^ 32 - 1, i64 = -0x7fffffffffffffffLL, u64 = 0xfffffffffffffffeULL, f32 = 0.15625,
        f64 = math.pi, turn = { x = 0, y = 1, z = 0, w = 0 }, who = player, text = "é€😀",
        triple = { 1, -2, 3 },
    }
end

local function is_same(sent, received)
    if type(sent) ~= "table" or getmetatable(sent) then
        return sent == received
    end
    for key, part in pairs(sent) do
        if not is_same(part, received[key]) then
            return false
        end
    end
    return true
end

tw.on("Sample", function(player, received)
    for name, sent in pairs(sample_for(player)) do
        if not is_same(sent, received[name]) then
            return player:send("Notice", { text = "sample differs in " .. name })
        end
    end
    player:send("Notice", { text = "sample is the same" })
end)

-- Orders.

local verbs = {}

function verbs.sample(player) player:send("Sample", sample_for(player)) end
function verbs.echo(player, number) player:send("Notice", { text = "echo", number = number }) end
function verbs.accept(_, _, request) tw.answer(request) end
function verbs.ignore() end
function verbs.kick(player) player:kick("goodbye") end
function verbs.finish() tw.end_session("game over") end
function verbs.travel(player) tw.transfer(tw.session_name() .. "-next", { player }) end

function verbs.double(_, number, request)
    tw.answer(request, "Notice", { text = "doubled", number = 2 * number })
end

function verbs.download(player, size)
    tw.send_payload(player, "map", ("\0\1\255"):rep(size):sub(1, size))
end

function verbs.throw(player, key)
    tw.spawn { Position = true, tw_spawn_key = { player = player, key = key } }
end

function verbs.mark(_, count)
    for number = 1, count do
        tw.spawn { Position = { x = number }, Marker = { number = number } }
    end
end

-- verbs.NAME(player, number) for each marker.
for name, change in pairs {
    raise = function(marker, _, by) marker.Marker.number = marker.Marker.number + by end,
    adopt = function(marker, player) marker:relate("ChildOf", player) end,
    teleport = function(marker, _, x)
        marker.Position.x = x
        marker:teleport()
    end,
    thin = function(marker, _, step)
        if marker.Marker.number % step == 0 then
            marker:despawn()
        end
    end,
} do
    verbs[name] = function(player, number)
        for marker in tw.each "Marker" do
            change(marker, player, number)
        end
    end
end

tw.on("Order", function(player, order, _, request)
    if verbs[order.verb] then
        verbs[order.verb](player, order.number, request)
    else
        tw.refuse(request, "cannot " .. order.verb)
    end
end)
