-- Validates tables of options against rules, so that a misspelt key is an error.
local errors = require "tickwire.errors"
local native = require "tickwire.native"

local options = {}

local pairs = pairs -- unordered, and so quicker than the one that scripts get

-- The string keys, sorted, because the order of `pairs` differs from run to run.
function options.sorted_keys(map)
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
            table.concat(options.sorted_keys(rules), ", "))
    end
    if value ~= nil then
        return rules[key](value, key .. " of " .. owner)
    end
end

-- Returns the options, each converted by its rule. Skips the first `positional` list entries.
function options.read(values, rules, owner, positional)
    local result = {}
    for key, value in pairs(errors.expect(values or {}, "table", "the options of " .. owner)) do
        if type(key) ~= "number" or key > (positional or 0) then
            result[key] = options.check(rules, key, value, owner)
        end
    end
    return result
end

-- The rules. Each takes a value and its name for messages, and returns the converted value.

function options.extend(base, rules)
    for key, rule in pairs(base) do
        rules[key] = rule
    end
    return rules
end

function options.of_type(expected)
    return function(value, what)
        return errors.expect(value, expected, what)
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
            table.concat(options.sorted_keys(choices), ", "), errors.show(value))
    end
end

-- Like options.one_of, but keeps the word.
function options.word_in(words)
    local choices = {}
    for _, word in ipairs(words) do
        choices[word] = word
    end
    return options.one_of(choices)
end

-- One name, or a list of them.
function options.names(value, what)
    local names = type(value) == "table" and value or { value }
    for _, name in ipairs(names) do
        errors.expect(name, "string", what)
    end
    return names
end

-- Like options.names, but joined with spaces, as C takes them.
function options.joined_names(value, what)
    return native.keep(table.concat(options.names(value, what), " "))
end

return options
