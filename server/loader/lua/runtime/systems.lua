-- Queries, row systems, column systems, observers and behaviours.
local catalog = require "tickwire.catalog"
local entities = require "tickwire.entities"
local error_policy = require "tickwire.error_policy"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local handles = require "tickwire.handles"
local native = require "tickwire.native"
local options = require "tickwire.options"
local reflect = require "tickwire.reflect"
local rules = require "tickwire.rules"

local C, bridge, world = ffi.C, native.bridge, native.world
local chunk_pointer, notice_pointer = ffi.typeof("tw_chunk *"), ffi.typeof("const tw_notice *")

local systems = {}

-- Queries.

local QUERY_RULES = { with = options.names, without = options.names }
local ROW_RULES = options.extend(QUERY_RULES, {
    changed = options.names, after = options.joined_names, before = options.joined_names,
    phase = options.whole(-2 ^ 31, 2 ^ 31 - 1), every = options.whole(1, 2 ^ 31 - 1),
})
local COLUMN_RULES = options.extend(ROW_RULES, { write = options.names, optional = options.names })

local FILTERS = {
    { "with", C.TW_TERM_HAS, C.TW_TERM_PAIR },
    { "without", C.TW_TERM_WITHOUT, C.TW_TERM_NO_PAIR },
    { "changed", C.TW_TERM_CHANGED },
}

-- `kind_for` returns the kind of term for a listed component. The default is TW_TERM_HAS.
local function make_terms(listed, spec, kind_for)
    local terms = {}
    for i, name in ipairs(listed) do
        local kind = kind_for and kind_for(name) or C.TW_TERM_HAS
        terms[i] = { catalog.component(name).description, kind }
    end
    for _, filter in ipairs(FILTERS) do
        local key, component_kind, relation_kind = unpack(filter)
        for _, name in ipairs(spec[key] or {}) do
            local relation = relation_kind and catalog.find_relation(name)
            terms[#terms + 1] = relation and { relation, relation_kind }
                or { catalog.component(name).description, component_kind }
        end
    end
    terms[#terms + 1] = { nil, 0 }
    return ffi.new("tw_term[?]", #terms, terms)
end

-- Returns a list of the entity and its components, or nil if one has been removed.
local function row_of(entity, listed)
    local row = { entity }
    for i, name in ipairs(listed) do
        row[i + 1] = entity[name]
        if not row[i + 1] then
            return nil
        end
    end
    return row
end

-- Collects the matches first, so that the loop's body may change the world.
function systems.each(...)
    local query = type(...) == "table" and ... or { ... }
    local terms = make_terms(query, options.read(query, QUERY_RULES, "a query", #query))
    local matches, i = entities.list(function(ids, capacity)
        return bridge.list_matches(world(), terms, ids, capacity)
    end), 0
    return function()
        while i < #matches do
            i = i + 1
            local row = matches[i]:alive() and row_of(matches[i], query)
            if row then
                return unpack(row)
            end
        end
    end
end

-- Systems.

local function add(name, spec, terms, run_chunk)
    spec.name, spec.terms, spec.run = name, terms, bridge.run_system
    spec.context = native.add_handler(rules.measure(function()
        run_chunk(ffi.cast(chunk_pointer, bridge.argument))
    end))
    native.call_sized(C.tw_system_add_sized, "tw_system", spec)
end

-- Generates separate code for each system, with its arguments written out. The JIT would specialise
-- shared code for the first system that ran, and it cannot compile `unpack`.
local function generate(template, argument, run, getters, progress)
    local arguments = {}
    for i = 1, #getters do
        arguments[i] = ("get[%d](%s), "):format(i, argument)
    end
    local source = "local run, get, bridge, progress = ...\n"
        .. template:format(table.concat(arguments))
    return loadstring(source, "=tickwire.generated")(run, getters, bridge, progress)
end

local COLUMN_CALL = [[
    return function(chunk)
        run(chunk.count, %s chunk.dt, chunk.entities)
    end
]]

-- The first tick creates the entities' handles, and later ticks find them. The JIT compiles a loop
-- for each case only if nothing is stored before the lookup, so the last argument notes the row.
local ROW_LOOP = [[
    local function begin(row, dt)
        progress.row = row
        return dt
    end
    return function(chunk, first)
        local ids, dt = chunk.entities, chunk.dt
        for row = first, chunk.count - 1 do
            local id = ids[row]
            run(%s begin(row, dt))
        end
        return true
    end
]]

-- A protected call for each row would be slow. So the loop is protected, and goes on after a row
-- that fails.
local function row_loop(label, run, listed, getters)
    for _, name in ipairs(listed) do
        getters[#getters + 1] = catalog.component(name).reference
    end
    local progress = { row = 0 }
    local loop = generate(ROW_LOOP, "id, 0, bridge.stamp", run, getters, progress)
    local run_rows = error_policy.protect(label, loop)
    return function(chunk)
        progress.row = -1
        repeat
            progress.row = progress.row + 1
        until run_rows(chunk, progress.row)
    end
end

function systems.add_by_row(name, query, run)
    local spec = options.read(query, ROW_RULES, "system " .. name, #query)
    local terms = make_terms(query, spec)
    local label = "the system " .. name
    add(name, spec, terms, terms[0].kind ~= 0 and row_loop(label, run, query, { handles.wrap })
        or error_policy.protect(label, function(chunk) run(chunk.dt) end))
end

local function set_of_columns(names, query, what)
    local listed, set = {}, {}
    for _, name in ipairs(query) do
        listed[name] = true
    end
    for _, name in ipairs(names or {}) do
        set[name] = listed[name] or errors.fail("%s is in %s, but is not listed", name, what)
    end
    return set
end

local function column_getter(name, written)
    local description = catalog.component(name).description
    if description.size == 0 then
        errors.fail("%s is a tag, and has no column: put it in with", name)
    end
    local pointer = ffi.typeof(written and "$ *" or "const $ *", reflect.struct_type(description))
    local get = written and C.tw_chunk_write or C.tw_chunk_read
    return function(chunk)
        local values = get(chunk, description)
        return values ~= nil and ffi.cast(pointer, values) or nil
    end
end

function systems.add_by_column(name, query, run)
    local spec = options.read(query, COLUMN_RULES, "system " .. name, #query)
    local written = set_of_columns(spec.write, query, "write")
    local optional = set_of_columns(spec.optional, query, "optional")
    local terms = make_terms(query, spec, function(column)
        if optional[column] then
            return written[column] and C.TW_TERM_MAY_WRITE or C.TW_TERM_MAY_READ
        end
        return written[column] and C.TW_TERM_WRITE or C.TW_TERM_READ
    end)
    local getters = {}
    for i, column in ipairs(query) do
        getters[i] = column_getter(column, written[column])
    end
    run = error_policy.protect("the system " .. name, run)
    add(name, spec, terms, generate(COLUMN_CALL, "chunk", run, getters))
end

-- Observers.

local OBSERVER_RULES = { add = options.callback, set = options.callback, remove = options.callback }

local function observe(relation, component, trigger, callback)
    local observer = { relation = relation, component = component }
    observer["on_" .. trigger] = bridge.notify
    observer.context = native.add_handler(function()
        callback(ffi.cast(notice_pointer, bridge.argument))
    end)
    native.call_sized(C.tw_observer_add_sized, "tw_observer", observer)
end

-- These are added during a call of the FFI, which cannot call back into Lua.
local UNOBSERVABLE = { tw_call = true, tw_timer = true }

function systems.add_observer(name, callbacks)
    if UNOBSERVABLE[name] then
        errors.fail("%s cannot be observed", name)
    end
    local relation = catalog.find_relation(name)
    local component = not relation and catalog.component(name) or {}
    callbacks = options.read(callbacks, OBSERVER_RULES, "the observer of " .. name)
    for trigger, action in pairs(callbacks) do
        local callback = error_policy.protect("an observer of " .. name, action)
        observe(relation, component.description, trigger, function(notice)
            local id = notice.entity
            local subject = relation and handles.wrap(notice.target)
                or component.reference(id, 0, bridge.stamp)
            callback(handles.wrap(id), subject)
        end)
    end
end

local BEHAVIOUR_METHODS = { start = true, update = true, destroy = true }

function systems.add_behaviour(name, methods)
    for _, field in ipairs(catalog.component(name).converter.keys) do
        if field == "entity" or methods[field] then
            errors.fail("%s cannot have a field %s, which is taken", name, field)
        end
    end
    for key in pairs(methods) do
        local lowercase = type(key) == "string" and key:lower()
        if BEHAVIOUR_METHODS[lowercase] and key ~= lowercase then
            errors.fail("%s:%s would never be called; name it %s", name, key, lowercase)
        end
    end
    local function adapt(method)
        return method and function(_, self) method(self) end
    end
    systems.add_observer(name, { add = adapt(methods.start), remove = adapt(methods.destroy) })
    if methods.update then
        local run_chunk = row_loop(name .. ":update", methods.update, { name }, {})
        add(name, {}, make_terms({ name }, {}), run_chunk)
    end
end

return systems
