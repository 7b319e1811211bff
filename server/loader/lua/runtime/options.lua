-- Checks tables of options, in which a misspelt key must not pass for a default.
local errors = require "tickwire.errors"
local native = require "tickwire.native"

local options = {}

-- Sorted, since nothing may hang on the order of `pairs`, which differs from run to run.
function options.names_in(map)
    local names = {}
    for key in pairs(map) do
        if type(key) == "string" then
            names[#names + 1] = key
        end
    end
    table.sort(names)
    return names
end

function options.check(rules, key, value, owner)
    if not rules[key] then
        errors.fail("%s takes no %s, only %s", owner, errors.show(key),
            table.concat(options.names_in(rules), ", "))
    end
    if value ~= nil then
        return rules[key](value, key .. " of " .. owner)
    end
end

-- Returns each option as its rule converts it. `listed` entries at the front are passed over.
function options.read(given, rules, owner, listed)
    local read = {}
    for key, value in pairs(errors.expect(given or {}, "table", "the options of " .. owner)) do
        if type(key) ~= "number" or key > (listed or 0) then
            read[key] = options.check(rules, key, value, owner)
        end
    end
    return read
end

-- The rules.

function options.of_type(wanted)
    return function(value, what)
        return errors.expect(value, wanted, what)
    end
end

options.number = options.of_type("number")
options.flag = options.of_type("boolean")
options.callback = options.of_type("function")
options.text = options.of_type("string")

function options.whole(low, high)
    return function(value, what)
        if type(value) ~= "number" or value % 1 ~= 0 or value < low or value > high then
            errors.fail("%s must be a whole number from %d to %d, not %s", what, low, high,
                errors.show(value))
        end
        return value
    end
end

function options.one_of(choices)
    return function(value, what)
        return choices[value] or errors.fail("%s must be one of %s, not %s", what,
            table.concat(options.names_in(choices), ", "), errors.show(value))
    end
end

-- One name, or a list of them.
function options.names(value, what)
    local names = type(value) == "table" and value or { value }
    for _, name in ipairs(names) do
        errors.expect(name, "string", what)
    end
    return names
end

-- The same as C takes them: between spaces.
function options.joined_names(value, what)
    return native.keep(table.concat(options.names(value, what), " "))
end

return options
