-- The driver of the Lua binding: driver.lua LIBRARY. See ../README.md.
local ffi = require "ffi"
local tickwire = require "tickwire_client"

ffi.cdef [[
struct timespec { long seconds, nanoseconds; };
int clock_gettime(int clock, struct timespec *time);
]]

local function now()
    local time = ffi.new("struct timespec")
    ffi.C.clock_gettime(1, time) -- CLOCK_MONOTONIC
    return tonumber(time.seconds) + tonumber(time.nanoseconds) / 1e9
end

local players, entity_names, entity_count = {}, {}, 0

local function name_of(entity)
    if entity and not entity_names[entity] then
        entity_count = entity_count + 1
        entity_names[entity] = "e" .. entity_count
    end
    return entity_names[entity]
end

local function note(self, ...)
    local words = { self.id }
    for i = 1, select("#", ...) do
        words[#words + 1] = select(i, ...)
    end
    print(table.concat(words, "\t"))
end

local function show_values(values)
    local words = {}
    for key, value in pairs(values) do
        words[#words + 1] = key .. "=" .. (value == true and 1 or value or 0)
    end
    return table.concat(words, "\t")
end

local function show_items(bag)
    local words = {}
    for i, item in ipairs(bag.items) do
        words[i] = item.kind .. ":" .. item.count
    end
    return table.concat(words, ",")
end

local function note_change(self, change)
    local kind, name, data = change.kind, change.name, change.data
    if kind == "event" and name == "Sample" then
        assert(self.client:send(name, data))
    elseif kind == "event" and name == "Pack" then
        note(self, kind, name, show_items(data))
    elseif kind == "event" then
        note(self, kind, name, data.text, data.number)
    elseif change.request then
        note(self, kind, self.requests[change.request], change.reason or data and data.text,
            data and data.number)
    elseif kind == "progress" then
        note(self, kind, name, change.received, change.size)
    elseif kind == "payload" then
        local sum = 0
        for i = 1, #data do
            sum = sum + data:byte(i)
        end
        note(self, kind, name, change.size, sum)
    else
        note(self, kind, name_of(change.entity), name or name_of(change.successor))
    end
end

local function poll(self)
    local client = self.client
    local state = client:poll(now())
    for change in client:changes() do
        note_change(self, change)
    end
    if state ~= self.state and state == "closed" then
        note(self, "state", state, client:status().cause, client:error())
    elseif state ~= self.state then
        note(self, "state", state)
    end
    self.state = state
end

local function step_of(self)
    return function(entity, dt)
        if entity == self.client:player() then
            entity.Position.x = entity.Position.x + self.speed * entity.Stick.x * dt
        end
    end
end

local commands = {}

function commands.poll()
    for _, player in pairs(players) do
        poll(player)
    end
end

function commands.connect(self, ...)
    local options = { library = arg[1] }
    for _, word in ipairs { ... } do
        local key, value = word:match "(.-)=(.*)"
        if key == "predict" then
            options.predict = value == "1" and step_of(self) or nil
        elseif key == "verify" or key == "interpolate" then
            options[key] = value == "1"
        elseif key:find "_ms$" or key == "loss_percent" or key == "seed" then
            options[key] = tonumber(value)
        else
            options[key] = value
        end
    end
    self.client, players[self.id] = tickwire.connect(options), self
    assert(self.client:next_poll_seconds() == 0)
end

function commands.close(self)
    assert(self.client:socket())
    self.client:close()
    players[self.id] = nil
end

function commands.mode(self, interpolate, predict)
    self.client.interpolate = interpolate == "1"
    self.client.predict = predict == "1" and step_of(self) or nil
end

function commands.input(self, x) assert(self.client:input { x = tonumber(x) }) end
function commands.speed(self, speed) self.speed = tonumber(speed) end

function commands.send(self, verb, number)
    assert(self.client:send("Order", { verb = verb, number = tonumber(number) }))
end

function commands.request(self, verb, number)
    local request = assert(self.client:request("Order", { verb = verb, number = tonumber(number) }))
    self.request_count = self.request_count + 1
    self.requests[request] = self.request_count
end

function commands.pack(self, text)
    local items = {}
    for kind, count in text:gmatch "(%d+):(%d+)" do
        items[#items + 1] = { kind = tonumber(kind), count = tonumber(count) }
    end
    assert(self.client:send("Pack", { items = items }))
end

function commands.spawn(self, key)
    note(self, "stand_in", name_of(assert(self.client:spawn(tonumber(key), { Position = {} }))))
end

function commands.look(self)
    for entity, position in self.client:each "Position" do
        note(self, "entity", name_of(entity), show_values {
            x = position.x, newest_x = (entity:newest "Position" or {}).x, owned = entity:owned(),
            parent = name_of(entity:parent()), marker = (entity.Marker or {}).number,
            bag = entity.Bag and show_items(entity.Bag),
        })
    end
end

function commands.status(self)
    local client = self.client
    local status = client:status()
    assert(table.concat(client:components(), " "):find "Marker")
    status.player, status.position_bytes = name_of(client:player()), client:bytes_of "Position"
    note(self, "status", show_values(status))
end

for line in io.lines() do
    local words = {}
    for word in (line .. "\t"):gmatch "(.-)\t" do
        words[#words + 1] = word
    end
    local id = words[2]
    local player = players[id]
        or { id = id, state = "connecting", speed = 3, requests = {}, request_count = 0 }
    commands[words[1]](player, unpack(words, 3))
    print "done"
    io.flush()
end
