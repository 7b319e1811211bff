-- A hero for tickwire-bot --script. It finds a party, fights, loots, and sells in the town. At each
-- arrival it checks that it still has all that it has carried through a transfer.
local find_step = require "paths"

-- The longest stay in a crypt. A short one makes for more transfers.
local STAY_SECONDS = tonumber(os.getenv "DUNGEON_STAY_SECONDS") or 60
local BAG_SIZE, KEPT_ITEMS, THINK_SECONDS = 8, 3, 0.1

---@alias Belongings { hero: table, bag: table[] } # each of the bag's items also has its `entity`

---By the bot's number, so that it outlasts a login: the items that have come through a transfer,
---and that the bot has not offered for sale since, and the gold that has.
---@type table<integer, { items: table<integer, table>, gold: integer }>
local carried = {}

---@param client table
---@return Belongings? # nil until the mirror is whole
local function belongings(client)
    local hero, bag = client:player().Hero, {}
    for entity, item in client:each "Item" do
        table.insert(bag, { entity = entity, number = item.number, price = item.price })
    end
    table.sort(bag, function(a, b) return a.price < b.price end)
    return hero and client:status().complete and { hero = hero, bag = bag } or nil
end

---@param bot Bot
---@param now Belongings
local function check_belongings(bot, now)
    local prices, count, before = {}, 0, carried[bot.number]
    for _, item in ipairs(now.bag) do
        count = count + (prices[item.number] and 0 or 1)
        prices[item.number] = item.price
    end
    bot:check("nothing is doubled", count == #now.bag and count <= now.hero.found - now.hero.sold)

    local lost = now.hero.gold < before.gold and "gold"
    for number, item in pairs(before.items) do
        lost = lost or prices[number] ~= item.price and "item " .. number
    end
    bot:check("nothing is lost", not lost and count >= now.hero.found - now.hero.sold, lost)
end

---@param client table
---@param bot Bot
---@return Belongings
local function await_belongings(client, bot)
    return bot:await(function() return belongings(client) end, math.huge)
end

---@param bot Bot
---@param arrived Belongings
local function note_carried(bot, arrived)
    carried[bot.number] = { items = {}, gold = arrived.hero.gold }
    for _, item in ipairs(arrived.bag) do
        carried[bot.number].items[item.number] = item
    end
end

---Sends the event that starts a trip, and waits for the arrival or for a notice of why not.
---@param client table
---@param bot Bot
---@param timing string
---@param event string
---@param fields table?
local function travel(client, bot, timing, event, fields)
    local transfers, before = client:status().transfers, belongings(client)
    local stop = bot:stopwatch(timing)
    client:input {}
    client:send(event, fields)
    bot:await(function()
        for change in client:changes() do
            if change.name == "Notice" or change.kind == "transferred" then
                return true
            end
        end
    end, 15)
    if client:status().transfers > transfers then
        if before then
            note_carried(bot, before)
        end
        check_belongings(bot, await_belongings(client, bot))
        stop()
    end
end

---@param client table
---@param bot Bot
local function sell_cheapest(client, bot)
    local now = await_belongings(client, bot)
    local bag = now.bag
    check_belongings(bot, now)
    for i = 1, #bag - KEPT_ITEMS do
        carried[bot.number].items[bag[i].number] = nil
        local stop = bot:stopwatch "sell an item"
        if bot:request("Sell", { item = bag[i].entity }).kind == "answered" then
            stop()
        end
    end
end

---@param client table
---@return table[] # the positions of what is worth walking to
local function goals(client)
    local found, hero = {}, client:player().Hero
    local has_room = hero and hero.found - hero.sold < BAG_SIZE
    for _, kind in ipairs { "Monster", has_room and "Loot" or nil } do
        for _, _, at in client:each(kind, "Position") do
            table.insert(found, at)
        end
    end
    return found
end

---@param client table
---@param bot Bot
local function fight(client, bot)
    await_belongings(client, bot)
    local map = client:single("Map").Map
    local transfers = client:status().transfers
    local deadline = bot.now() + STAY_SECONDS * (1 + math.random()) / 2
    while bot.now() < deadline and client:status().transfers == transfers do
        local x, y = find_step(map.text, client:player().Position, goals(client))
        client:input { x = x, y = y, attack = true }
        bot:sleep(THINK_SECONDS)
    end
end

return function(client, bot)
    local invitation
    bot:listen(function(change)
        if change.kind == "event" and change.name == "Chat" then
            invitation = change.data.text:match "^join me in (%w+)" or invitation
        end
    end)
    carried[bot.number] = carried[bot.number] or { items = {}, gold = 0 }

    local function in_town()
        return client:status().session == "default"
    end
    while true do
        sell_cheapest(client, bot)
        bot:sleep(math.random() * STAY_SECONDS / 10)
        local choice = math.random()
        if choice < 0.3 and invitation then
            travel(client, bot, "join by code", "Join", { code = invitation })
        elseif choice > 0.9 then
            travel(client, bot, "open a crypt", "Create")
            if not in_town() then
                client:send("Say", { text = "join me in " .. client:status().session })
            end
        else
            travel(client, bot, "quick match", "Match")
        end

        if not in_town() then
            fight(client, bot)
        end
        while not in_town() do
            travel(client, bot, "go home", "Leave")
        end
    end
end
