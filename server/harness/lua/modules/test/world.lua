-- A session's world, as a test sees it. A component is read as a plain table. Until time passes,
-- changes to that table are written back; after that it stays as a record of the old value.
local harness = require "tickwire.harness"
local values = require "tickwire.test.values"

local WORLD = {} -- a private key, which cannot clash with a component's name

local worlds = {}
local lent = {} -- the tables that have been read since time last passed

local function write_back()
    for _, loan in ipairs(lent) do
        if loan.is_current and not values.equal(loan.value, loan.original, 0) then
            loan.original = values.copy(loan.value)
            harness.set(loan.entity[WORLD].name, loan.entity[0], loan.name, loan.value)
        end
    end
end

---@param entity table
---@param name string
---@return table?
local function find_loan(entity, name)
    for _, loan in ipairs(lent) do
        if loan.is_current and loan.entity == entity and loan.name == name then
            return loan
        end
    end
    return nil
end

---@class tickwire.WorldEntity
---@field [string] any its components
local Entity = {}

---@return integer # the same on the server and on clients
function Entity:id()
    return self[0]
end

---@return boolean
function Entity:alive()
    return harness.alive(self[WORLD].name, self[0])
end

function Entity:despawn()
    write_back()
    harness.despawn(self[WORLD].name, self[0])
end

---@return tickwire.WorldEntity?
function Entity:parent()
    return self[WORLD].entities[harness.parent(self[WORLD].name, self[0])]
end

---@param parent tickwire.WorldEntity
function Entity:set_parent(parent)
    harness.set_parent(self[WORLD].name, self[0], parent:id())
end

local entity_metatable = {}

function entity_metatable:__index(name)
    local loan = find_loan(self, name)
    if Entity[name] or loan and self:alive() then
        return Entity[name] or loan.value
    end
    local value = harness.get(self[WORLD].name, self[0], name, self[WORLD].entities)
    if type(value) == "table" then
        lent[#lent + 1] = {
            entity = self, name = name, value = value, original = values.copy(value),
            is_current = true,
        }
    end
    return value
end

function entity_metatable:__newindex(name, value)
    local loan = find_loan(self, name)
    if loan then
        loan.is_current = false
    end
    write_back()
    harness.set(self[WORLD].name, self[0], name, value)
end

function entity_metatable:__tostring()
    return ("entity %d"):format(self[0] % 2 ^ 32)
end

---@class tickwire.World
---@field name string the session's
---@field package entities table<integer, tickwire.WorldEntity>
local World = {}
World.__index = World

---@return integer
function World:tick()
    return harness.tick(self.name)
end

---@param components table<string, table|true>
---@return tickwire.WorldEntity
function World:spawn(components)
    local names = {}
    for name, value in pairs(components) do
        names[#names + 1] = value and name or nil
    end
    table.sort(names)
    write_back()
    return self.entities[harness.spawn(self.name, names, components)]
end

---@param name string
---@return tickwire.WorldEntity[] # those that have the component
function World:all(name)
    local found = harness.list(self.name, name)
    for i, id in ipairs(found) do
        found[i] = self.entities[id]
    end
    return found
end

---@param id integer
---@return tickwire.WorldEntity? # unless it is dead
function World:entity(id)
    return harness.alive(self.name, id) and self.entities[id] or nil
end

---@param name string
---@return tickwire.World
local function new_world(name)
    local world = setmetatable({ name = name }, World)
    world.entities = setmetatable({}, {
        __index = function(entities, id)
            local entity = id ~= 0 and setmetatable({ [0] = id, [WORLD] = world }, entity_metatable)
            entities[id] = entity or nil
            return entity or nil
        end,
    })
    return world
end

return {
    ---@param name string
    ---@return tickwire.World? # unless the session is not running
    find = function(name)
        worlds[name] = worlds[name] or new_world(name)
        return harness.is_running(name) and worlds[name] or nil
    end,

    -- Call it before time passes.
    commit = function()
        write_back()
        lent = {}
    end,
}
