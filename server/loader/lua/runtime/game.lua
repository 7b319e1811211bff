-- Builds a tw_game from a script's declarations.
local catalog = require "tickwire.catalog"
local completions = require "tickwire.completions"
local describe = require "tickwire.describe"
local entities = require "tickwire.entities"
local error_policy = require "tickwire.error_policy"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local hooks = require "tickwire.hooks"
local host = require "tickwire.host"
local native = require "tickwire.native"
local options = require "tickwire.options"
local reflect = require "tickwire.reflect"
local rules = require "tickwire.rules"
local systems = require "tickwire.systems"

local C, bridge, fail = ffi.C, native.bridge, errors.fail

local SESSION_RULES = {
    tick_rate = options.whole(1, 2 ^ 31), max_players = options.whole(1, 2 ^ 31),
    bytes_per_second = options.whole(1, 2 ^ 31), run_while_empty = options.flag,
    view_radius = options.number, cell_size = options.number,
    grace_seconds = options.number, rewind_seconds = options.number,
    snapshot_rate = options.whole(1, 2 ^ 31),
}
local RULES = options.extend(SESSION_RULES, {
    version = options.whole(0, 2 ^ 31), migrate = options.callback,
    name = options.text, library = options.text, position = options.text,
    character = options.names, rules = options.text,
    client_sessions = options.names, client_settings = options.names,
    settings = options.of_type("table"), on_error = options.word_in { "log", "stop" },
})
local CALLBACKS = "setup start restore stop admit join away back leave depart reply timer"
for callback in CALLBACKS:gmatch("%l+") do
    RULES[callback] = options.callback
end

local BUILT_INS_OF_CHARACTERS = { "tw_keep", "tw_owner", "tw_only_player", "tw_visibility" }

local game = { declare = {}, listeners = {} }
local declare = game.declare -- api.lua adds the rest of the public API to this table

local config -- passed to tw.game, or assigned to its result
local describe_game, input
local components, relations, server_events, client_events = {}, {}, {}, {}
local messages, behaviour_names = {}, {}
local names = {} -- components and relations share one namespace, because queries take both
local listeners, hooked_events = game.listeners, {}
local deferred = {} -- actions that need the world; nil after setup has run them
local described = false

-- Declaring.

local function check_top_level(name)
    if described then
        fail("%s must be declared at the script's top level", name)
    end
end

local function reserve_name(name)
    check_top_level(errors.expect(name, "string", "a name"))
    if names[name] or entities.methods[name] then
        fail("the name %s is taken", name)
    end
    names[name] = true
end

local function defer(name, add, ...)
    if not deferred then
        fail("%s must be added at the script's top level or in game.setup", name)
    end
    local arguments = { errors.expect(name, "string", "a name"), ... }
    deferred[#deferred + 1] =
        rules.guard(errors.bind_location(function() add(unpack(arguments)) end))
end

function declare.component(name, fields, declared)
    reserve_name(name)
    components[#components + 1] = describe.component(name, fields, declared)
end

-- As in <tickwire/synced.h>.
local SYNCED_BUILT_INS = options.one_of {
    tw_profile = { away = "bool", name = "string" },
    tw_spawn_key = { key = "u32", player = "entity" },
}

---@param name "tw_profile"|"tw_spawn_key"
function declare.use(name)
    declare.component(name, SYNCED_BUILT_INS(name, "the component to use"), { sync = "all" })
end

function declare.input(name, fields, declared)
    if input then
        fail("a game has one input")
    end
    declare.component(name, fields, declared)
    input = components[#components]
end

function declare.behaviour(name, fields, declared)
    declare.component(name, fields, declared)
    catalog.behaviours[name], behaviour_names[#behaviour_names + 1] = {}, name
    defer(name, systems.add_behaviour, catalog.behaviours[name])
    return catalog.behaviours[name]
end

function declare.relation(name, declared)
    reserve_name(name)
    relations[#relations + 1] = describe.relation(name, declared)
end

-- Events and messages share one namespace, because tw.on takes both.
local function event_declarer(list)
    return function(name, fields, declared)
        check_top_level(errors.expect(name, "string", "a name"))
        if catalog.events[name] then
            fail("the event %s is declared twice", name)
        end
        catalog.events[name] = describe.event(name, fields, declared)
        list[#list + 1] = catalog.events[name]
    end
end

declare.event, declare.message = event_declarer(server_events), event_declarer(messages)

function declare.on(name, listener)
    check_top_level("the handler of " .. errors.expect(name, "string", "the name of an event"))
    if listeners[name] then
        fail("the event %s has a handler already", name)
    end
    listeners[name] = options.callback(listener, "the handler of " .. name)
    defer(name, catalog.event)
end

---@param name string a callback's or an event's
---@param action function
function declare.hook(name, action)
    check_top_level("a hook of " .. errors.expect(name, "string", "what a hook follows"))
    hooks.add(name, action)
    if not hooks.CALLBACKS[name] then
        hooked_events[name] = true
        defer(name, function()
            return catalog.events[name] or fail("a hook follows an event or one of %s, not %s",
                table.concat(options.sorted_keys(hooks.CALLBACKS), ", "), errors.show(name))
        end)
    end
end

local function system_declarer(add)
    return function(name, query, run)
        errors.expect(query, "table", "a query")
        defer(name, add, query, options.callback(run, "a system"))
    end
end

declare.system = system_declarer(systems.add_by_row)
declare.column_system = system_declarer(systems.add_by_column)

function declare.observe(name, callbacks)
    defer(name, systems.add_observer, callbacks)
end

-- Describing.

-- Concatenates a NULL-terminated C list and a Lua list.
local function join(c_list, list)
    local joined = {}
    while c_list ~= nil and c_list[#joined] ~= nil do
        joined[#joined + 1] = c_list[#joined]
    end
    return table.move(list, 1, #list, #joined + 1, joined)
end

local function to_c_list(c_type, list)
    local array = native.keep(ffi.new("const " .. c_type .. " *[?]", #list + 1))
    for i = 0, #list do
        array[i] = list[i + 1]
    end
    return array
end

local function by_name(descriptions, index)
    for _, description in ipairs(descriptions) do
        index[ffi.string(description.name)] = description
    end
    return index
end

local function beside_script(path)
    return path:find("^/") and path or host.path:match("^.*/") .. path
end

local function load_library(name)
    if name:lower():find("%.lua$") then
        fail("the library must be one in C; other Lua files are loaded with require")
    end
    local is_file = name:find("/") or name:lower():find("%.so$")
    local problem = host.load_library(is_file and beside_script(name) or name)
    return problem and fail("%s", problem)
end

local function find_position(name, all)
    local position = by_name(all, {})[name] or fail("the position, %s, is no component", name)
    local fields = reflect.fields(position)
    local third = fields[3] or {}
    local read_as_z = third.name ~= "z" and (third.type == C.TW_F32 or third.type == C.TW_F64)
    if names[name] and (#fields < 2 or fields[2].name ~= "y" or read_as_z) then
        fail("the position, %s, needs fields x and y, and without a z no other real number", name)
    end
    return position
end

local function list_settings(defaults)
    local settings = {}
    for i, key in ipairs(options.sorted_keys(defaults)) do
        if type(defaults[key]) ~= "number" and type(defaults[key]) ~= "string" then
            fail("the default of the setting %s must be a number or a string", key)
        end
        settings[i] = native.keep(key .. "=" .. defaults[key])
    end
    return settings
end

local function describe_events(library, built)
    local from_clients = join(library.client_events, {})
    local all_messages = join(library.messages, messages)
    local placed = by_name(all_messages, by_name(from_clients, {}))
    by_name(join(library.server_events, from_clients), by_name(all_messages, catalog.events))
    for _, name in ipairs(options.sorted_keys(listeners)) do
        client_events[#client_events + 1] = not placed[name] and catalog.events[name] or nil
    end
    built.messages = to_c_list("tw_component", all_messages)
    built.server_events = to_c_list("tw_component", join(library.server_events, server_events))
    built.client_events = to_c_list("tw_component", join(library.client_events, client_events))
end

local function describe_character(library, built, all)
    local known, listed = by_name(all, {}), {}
    for _, name in ipairs(BUILT_INS_OF_CHARACTERS) do
        known[name] = C[name .. "_component"]
    end
    for i, name in ipairs(config.character or {}) do
        listed[i] = known[name] or fail("%s, in the game's character, is no component", name)
    end
    if config.character or library.character ~= nil then
        built.character = to_c_list("tw_component", join(library.character, listed))
    end
end

-- An empty list is not the same as none.
local function describe_texts(library, built, option, example)
    local listed = {}
    for i, text in ipairs(config[option] or {}) do
        listed[i] = native.keep(text)
    end
    if next(config[option] or {}) and #listed == 0 then
        fail("%s must be a list, as in %s", option, example)
    elseif config[option] or library[option] ~= nil then
        built[option] = to_c_list("char", join(library[option], listed))
    end
end

-- A save holds one version.
local function describe_version(library, built)
    if config.version and library.version ~= 0 then
        fail("the library has a version, so the script cannot have its own")
    end
    built.version = config.version or library.version
end

-- The session tells by these callbacks what a game uses. Also, a script that is cut short before
-- its migrate must not be taken for one that has nothing to convert.
local function drop_absent_callbacks(library, built)
    for _, name in ipairs { "migrate", "reply", "stop", "timer" } do
        local in_script = config[name] or hooks.has(name) or completions.has(name)
        if not in_script and library[name] == nil then
            built[name] = nil
        end
    end
end

local function fill_description()
    if config.library then
        load_library(config.library)
    end
    local library, built = bridge.library, bridge.game
    local all = join(library.components, components)
    built.name = native.keep(config.name or fail("the game needs a name"))
    built.components = to_c_list("tw_component", all)
    built.relations = to_c_list("tw_relation", join(library.relations, relations))
    built.settings = to_c_list("char", join(library.settings, list_settings(config.settings or {})))
    built.position = config.position and find_position(config.position, all) or library.position
    built.input = input or library.input
    describe_events(library, built)
    describe_character(library, built, all)
    describe_texts(library, built, "client_sessions", '{ "create", "match" }')
    describe_texts(library, built, "client_settings", '{ "map=cave", "title" }')
    describe_version(library, built)
    drop_absent_callbacks(library, built)
end

function declare.game(declared)
    if config then
        fail("tw.game may be called only once")
    end
    config = options.read(declared, RULES, "the game")
    describe_game = errors.bind_location(fill_description)
    return setmetatable({}, {
        __index = config,
        __newindex = function(_, key, value)
            config[key] = options.check(RULES, key, value, "the game")
        end,
    })
end

-- Called after the script's top level has run.
function game.describe()
    if not describe_game then
        fail("%s is not a game: it never calls tw.game", host.path)
    end
    if config.rules then
        rules.load(beside_script(config.rules))
    end
    for name in pairs(hooked_events) do
        listeners[name] = listeners[name] or function() end
    end
    completions.collect(behaviour_names)
    described = true
    describe_game()
end

function game.default_of(setting)
    return config.settings and config.settings[setting]
end

---@param name string
---@return any # as the script has it now
function game.option(name)
    return config[name]
end

-- Setting up.

local function configure()
    local values = {}
    for key in pairs(SESSION_RULES) do
        values[key] = config[key]
    end
    if next(values) then
        native.call_sized(C.tw_session_configure_sized, "tw_session_options", values)
    end
end

-- Called after the script's own `setup`.
function game.set_up()
    configure()
    error_policy.chosen = config.on_error == "log"
    for name, listener in pairs(listeners) do
        local handler = error_policy.protect("the handler of " .. name, listener)
        listeners[name] = not hooked_events[name] and handler or function(...)
            handler(...)
            hooks.run(name, ...)
        end
    end
    rules.check_references()
    local actions = deferred
    deferred = nil
    for _, action in ipairs(actions) do
        action()
    end
end

return game
