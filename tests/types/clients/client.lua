-- The language server must object to each line that ends with "-- wrong", and to no other.
local client = require("tickwire_client").connect { address = arg[1], library = arg[2] }
---@cast client OddGame.Client

local seconds = 0
local function poll()
    seconds = seconds + 0.01
    assert(client:poll(seconds) ~= "closed")
    os.execute "sleep 0.01"
end

repeat
    poll()
    local player = client:player()
until player and player.Tag

for player, names in client:each("Names") do
    assert(names.class == 1 and names.class_ == 2 and names["1st"] == 3 and names["end"] == 4)
    assert(player["3d"].a == 5 and player.Kinds.who == player and player.Kinds.friends[1] == player)
    assert(player.Kinds.items[2].label == "axe" and player.Kinds.items[2].marks[2] == 7)
    assert(client:entity(player:id()) == player)
    assert(not pcall(function() return names.secret end)) -- wrong
    assert(not pcall(function() return player.Hidden end)) -- wrong
end
assert(client:input { x = 1 })
assert(not pcall(function() client:input { x = "left" } end)) -- wrong
assert(client:send("Ping"))
client:close()
