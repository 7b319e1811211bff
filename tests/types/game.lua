-- Every kind of field, under names that the four languages dislike.
local tw = require "tickwire"

local game = tw.game { name = 'odd */ "]]\\\n<é>game', settings = { size = 3 } }
local ALL = { sync = "all" }

io.stdout:write("this is no type\n")

local item = { kind = "u8", label = { "string", bytes = 7 }, marks = { "i32", list = 2 } }
local kinds = {
    flag = "bool", i8 = { "i8", min = -5, max = 5 }, i16 = "i16", i32 = "i32", i64 = "i64",
    u8 = "u8", u16 = "u16", u32 = "u32", u64 = "u64", f32 = "float", f64 = "double",
    aim = "angle", turn = "quat", who = "entity", text = "string",
    flags = { "bool", count = 3 }, turns = { "quat", count = 2 }, friends = { "entity", list = 3 },
    wide = { "u64", list = 1 }, worn = { item }, pair = { item, count = 2 },
    items = { item, list = 4 },
}
local names = { secret = { "u8", sync = "none" }, hollow = { { a = { "u8", sync = "none" } } } }
for name in ([[
    class class_ Class int end private function 1st _ __ __LINE__ _Bool NULL INT8_MAX uint8_t
    TW_API tw_entity linux a_b aB AB Equals ToString fields Visit Names names
]]):gmatch("%S+") do
    names[name] = "u8"
end

tw.use "tw_profile"
tw.component("Kinds", kinds, ALL)
tw.component("Names", names, ALL)
tw.component("Hidden", { a = "u8" })
tw.component("Other", { items = { { weight = "float" }, list = 2 }, Other = { { a = "u8" } } }, ALL)
for name in ([[
    class 3d string Entity Client Schema System Tickwire Description Fields List Kinds_component
    Kinds_items OddGame size_t owned
]]):gmatch("%S+") do
    tw.component(name, { a = "u8" }, ALL)
end
tw.component("Tag", {}, ALL)
tw.input("Controls", { x = "i8", y = "i8" })
tw.event("Echo", kinds)
tw.event("Ping", {})

function game.setup()
    assert(tw.setting "size" < 9, "the size is too large")
end

function game.join(player)
    player.Names = { class = 1, class_ = 2, ["1st"] = 3, ["end"] = 4 }
    player["3d"] = { a = 5 }
    player.Tag = true
    player.Kinds = {
        who = player, text = "é", friends = { player }, flags = { false, true },
        items = { {}, { label = "axe", marks = { 6, 7 } } },
    }
end

tw.on("Echo", function(_, echo, _, request) tw.answer(request, "Echo", echo) end)
tw.on("Ping", function() end)
