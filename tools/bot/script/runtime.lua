-- Runs a bot's script: a coroutine for each client, and the `bot` through which it waits and
-- records. Returns the two functions that script.c calls.
local host = ...

local WAITING, RETURNED, QUIT = 0, 1, 2 -- enum script_state
local DEFAULT_WAIT_SECONDS = 10

local tickwire = assert(load(host.binding, "=tickwire_client"))()
local close = {} -- yielded by client:close()

---One login. The script sees only its `bot` and its `client`.
---@class Player
---@field bot Bot
---@field client table
---@field after_poll fun(client: table)
---@field thread thread
---@field state integer
---@field wake_seconds number
---@field waits_at string
---@field listeners fun(change: table)[]
---@field changes table[]? # those of the last poll, once something has asked for them
---@field changes_taken integer # by client:changes()

---@type table<integer, Player>
local players = {}
---@type Player?
local current

---The innermost line of the script that is running.
---@param thread thread?
---@return string
local function location(thread)
    for level = 0, math.huge do
        local frame = thread and debug.getinfo(thread, level, "Sl")
            or not thread and debug.getinfo(level, "Sl")
        if not frame then
            return host.path
        elseif frame.source:find("^@") then
            return frame.short_src .. ":" .. frame.currentline
        end
    end
end

---@param holds any
---@param message string?
local function demand(holds, message)
    if not holds then
        error(location() .. ": " .. message, 0)
    end
end

---@param player Player
---@return table[]
local function changes_of(player)
    if not player.changes then
        player.changes = {}
        for change in getmetatable(player.client).changes(player.client) do
            table.insert(player.changes, change)
        end
    end
    return player.changes
end

---@class Bot
---@field number integer # from 1
---@field name string
local Bot = { now = host.now }
Bot.__index = Bot

---@param bot Bot
---@return Player
local function player_of(bot)
    demand(getmetatable(bot) == Bot, "call a bot's methods with a colon, as in bot:sleep(1)")
    demand(current and current.bot == bot, "this bot belongs to another client, or to a past login")
    return current
end

---@param player Player
local function demand_own_thread(player)
    demand(coroutine.running() == player.thread,
        "only the script's function can wait or quit, and no listener or other coroutine")
end

---Tries the condition now and after each poll. Returns its first true result, or nil in the end.
---@generic T
---@param condition fun(): T
---@param seconds number?
---@return T?
function Bot:await(condition, seconds)
    local player = player_of(self)
    seconds = seconds or DEFAULT_WAIT_SECONDS
    demand(type(condition) == "function", "bot:await needs a function")
    demand(type(seconds) == "number" and seconds >= 0, "a time must be 0 seconds or more")
    demand_own_thread(player)
    local deadline, result = host.now() + seconds, condition()
    if not result then
        player.waits_at = location()
        repeat
            coroutine.yield(deadline)
            result = condition()
        until result or host.now() >= deadline
    end
    return result or nil
end

---@param seconds number
function Bot:sleep(seconds)
    player_of(self)
    self:await(function() end, seconds or -1)
end

---Sends a request, and returns the change that ends it.
---@param event string
---@param fields table?
---@return table change
function Bot:request(event, fields)
    local player = player_of(self)
    local request, problem = player.client:request(event, fields)
    if not request then
        self:sleep(0) -- so that a loop of retries cannot hold the thread
        return { kind = "unanswered", reason = problem }
    end
    return self:await(function()
        for _, change in ipairs(changes_of(player)) do
            if change.request == request then
                return change
            end
        end
    end, math.huge)
end

---@param listener fun(change: table) # gets every change from the next poll on
function Bot:listen(listener)
    local player = player_of(self)
    demand(type(listener) == "function", "bot:listen needs a function")
    table.insert(player.listeners, listener)
end

---@generic T
---@param name string
---@param holds T
---@param detail any # shown if it fails
---@return T holds
function Bot:check(name, holds, detail)
    player_of(self)
    demand(type(name) == "string", "a check needs a name")
    local failure = not holds and ("%s at %s"):format(self.name, location()) or nil
    if failure and detail ~= nil then
        failure = failure .. ": " .. tostring(detail)
    end
    local problem = host.add_check(name, failure)
    demand(not problem, problem)
    return holds
end

---@param name string
---@return fun(): number stop # records the milliseconds since now, and returns them
function Bot:stopwatch(name)
    player_of(self)
    demand(type(name) == "string", "a stopwatch needs a name")
    local started = host.now()
    return function()
        local ms = (host.now() - started) * 1000
        local problem = host.add_timing(name, ms)
        demand(not problem, problem)
        return ms
    end
end

---The binding's client, with the three methods replaced that the bot takes part in.
---@param player Player
---@param pointer lightuserdata
local function add_client(player, pointer)
    local client, after_poll = tickwire._borrow(pointer)
    function client.poll()
        demand(false, "the bot polls the client: call bot:sleep or bot:await")
    end
    function client.close()
        demand_own_thread(player)
        coroutine.yield(close)
    end
    function client.changes()
        return function()
            local change = changes_of(player)[player.changes_taken + 1]
            player.changes_taken = player.changes_taken + (change and 1 or 0)
            return change
        end
    end
    player.client, player.after_poll = client, after_poll
end

---@return fun(client: table, bot: Bot)
local function load_script()
    local folder = host.path:match("^.*/") or "./"
    package.path = ("%s?.lua;%s?/init.lua;%s"):format(folder, folder, package.path)
    package.loaded.tickwire_client = tickwire
    math.randomseed(host.seed)
    local chunk, problem = loadfile(host.path, "t")
    local play = (chunk or error(problem, 0))()
    if type(play) ~= "function" then
        error(host.path .. " must return a function, as in `return function(client, bot)`", 0)
    end
    return play
end

-- Standard output is for the report.
function _G.print(...)
    local words = { current and current.bot.name .. ":" or nil }
    for i = 1, select("#", ...) do
        table.insert(words, tostring((select(i, ...))))
    end
    io.stderr:write(table.concat(words, " ") .. "\n")
end

local play = load_script()

---@param number integer
---@param pointer lightuserdata
---@return Player
local function new_player(number, pointer)
    local player = {
        bot = setmetatable({ number = number, name = "bot-" .. number }, Bot),
        thread = coroutine.create(play), state = WAITING, waits_at = "", listeners = {},
    }
    add_client(player, pointer)
    return player
end

---@param player Player
local function run_to_next_wait(player)
    local ran, yielded = coroutine.resume(player.thread, player.client, player.bot)
    if not ran then
        local message = tostring(yielded)
        local is_placed = message:find("^.-:%d+: ") and not message:find("^tickwire[-_]")
        error(is_placed and message or location(player.thread) .. ": " .. message, 0)
    elseif coroutine.status(player.thread) == "dead" then
        player.state = RETURNED
    elseif yielded == close then
        player.state = QUIT
    elseif type(yielded) == "number" then
        player.wake_seconds = yielded
    end
end

---@param number integer
---@param pointer lightuserdata
---@return integer state, number wake_seconds, string waits_at
local function resume(number, pointer)
    local player = players[number] or new_player(number, pointer)
    players[number], current = player, player
    player.changes, player.changes_taken, player.wake_seconds = nil, 0, math.huge
    player.after_poll(player.client)
    for _, listener in ipairs(player.listeners) do
        for _, change in ipairs(changes_of(player)) do
            listener(change)
        end
    end
    if player.state == WAITING then
        run_to_next_wait(player)
    end
    return player.state, player.wake_seconds, player.waits_at
end

---@param number integer
local function end_login(number)
    local client = players[number] and players[number].client
    players[number] = nil
    if client then
        getmetatable(client).close(client) -- a reference that the script has kept is now harmless
    end
end

return resume, end_login
