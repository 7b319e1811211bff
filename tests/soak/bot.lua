-- Plays game.lua, and checks each answer and each arrival against what it was told before. While
-- the file `rest` is in SOAK_FOLDER it waits in the town, and prints all that for the audit.
local BAG_SIZE, PATIENCE_SECONDS = 4, 60
local REST_FILE = os.getenv "SOAK_FOLDER" .. "/rest"

---By the bot's number, so that it outlasts a login.
local told = {}

local function check_bag(client, bot, mine)
    local function find_fault()
        local purse, seen, count = client:player().Purse, {}, 0
        if not purse or purse.minted ~= mine.minted then
            return ("has minted %s, not %d"):format(purse and purse.minted, mine.minted)
        end
        for _, item in client:each "Item" do
            if seen[item.number] or item.number <= mine.minted - BAG_SIZE then
                return "has a second or an old item " .. item.number
            end
            seen[item.number], count = true, count + 1
        end
        return count ~= math.min(mine.minted, BAG_SIZE) and ("has %d items"):format(count)
    end
    -- An answer may overtake the snapshot.
    local is_right = bot:await(function() return not find_fault() end, PATIENCE_SECONDS)
    assert(bot:check("the bag is as told", is_right), find_fault())
end

local function mint(client, bot, mine)
    local answer = bot:request "Mint"
    assert(answer.kind == "answered", answer.reason)
    assert(bot:check("each item is minted once", answer.data.number == mine.minted + 1),
        ("item %d follows item %d"):format(answer.data.number, mine.minted))
    mine.minted, mine.id = answer.data.number, answer.data.id
    check_bag(client, bot, mine)
end

---A call whose outcome is unknown may have counted, until the next answer settles that.
local function score(_, bot, mine)
    local answer = bot:request "Score"
    assert(answer.kind ~= "unanswered", answer.reason)
    if answer.kind == "refused" then
        mine.doubts = mine.doubts + (answer.reason == "unknown" and 1 or 0)
        return
    end
    local added = answer.data.total - mine.points
    assert(bot:check("each point counts once", added >= 1 and added <= 1 + mine.doubts),
        ("%d points follow %d"):format(answer.data.total, mine.points))
    mine.points, mine.doubts = answer.data.total, 0
end

local function travel(client, bot, mine, session)
    local before = client:status()
    assert(client:send("Travel", { to = session }))
    local ended = bot:await(function()
        for change in client:changes() do
            if change.name == "Stayed" or change.kind == "transferred" then
                return true
            end
        end
    end, PATIENCE_SECONDS)
    local after = client:status()
    assert(bot:check("each trip ends", ended),
        ("a trip from %s to '%s' never ended: now in %s, after %d ticks and %d welcomes"):format(
            before.session, session, after.session, after.tick - before.tick,
            after.welcomes - before.welcomes))
    check_bag(client, bot, mine)
end

local function read_rest()
    local file = io.open(REST_FILE)
    return file and file:read "*n", file and file:close()
end

local function rest(client, bot, mine, round)
    while mine.doubts > 0 or mine.points == 0 do
        score(client, bot, mine)
    end
    print("rests", round, mine.id, mine.minted, mine.points)
    while read_rest() == round do
        bot:sleep(0.2)
    end
end

local function act(client, bot, mine)
    local choice, is_home = math.random(), client:status().session == "default"
    client:input { x = math.random(-1, 1), y = math.random(-1, 1) }
    if choice < 0.35 then
        mint(client, bot, mine)
    elseif choice < 0.7 then
        score(client, bot, mine)
    elseif not is_home then
        travel(client, bot, mine, "default")
    elseif choice < 0.95 then
        travel(client, bot, mine, choice < 0.85 and "" or "inn-" .. math.random(2))
    else
        mine.is_playing = false
        client:close()
    end
end

return function(client, bot)
    told[bot.number] = told[bot.number] or { minted = 0, points = 0, doubts = 0 }
    local mine = told[bot.number]
    assert(bot:check("each bot resumes", not mine.is_playing), "it had to log in again")
    mine.is_playing = true
    check_bag(client, bot, mine)
    mint(client, bot, mine)
    while true do
        local round = read_rest()
        if not round then
            act(client, bot, mine)
            bot:sleep(math.random() * 0.4)
        elseif client:status().session ~= "default" then
            travel(client, bot, mine, "default")
        else
            rest(client, bot, mine, round)
        end
    end
end
