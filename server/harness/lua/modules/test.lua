-- What a file of tests requires. See docs/testing.md.
local harness = require "tickwire.harness"
local runner = require "tickwire.test.runner"
local values = require "tickwire.test.values"

---@class tickwire.TestOptions
---@field settings? table<string, string|number> as for --set
---@field tickets? boolean whether every client needs a ticket

---@overload fun(name: string, run: fun(server: tickwire.Server))
---@overload fun(name: string, options: tickwire.TestOptions, run: fun(server: tickwire.Server))
local test = {}

---Fails unless the values are equal. Tables are compared by their contents.
---@param actual any
---@param expected any
---@param tolerance? number by which numbers may differ
function test.equal(actual, expected, tolerance)
    if not values.equal(actual, expected, tolerance or 0) then
        error(("expected %s\n but got %s"):format(values.show(expected), values.show(actual)), 2)
    end
end

---@param text string
---@return any
function test.from_json(text)
    local value, problem = harness.from_json(text, {})
    return problem and error(problem, 2) or value
end

return setmetatable(test, {
    __call = function(_, name, options, run)
        if run == nil then
            options, run = {}, options
        end
        if type(name) ~= "string" or type(options) ~= "table" or type(run) ~= "function" then
            error("a test takes a name, maybe a table of options, and a function", 2)
        end
        values.check_keys(options, "settings tickets", 3)
        runner.add(name, options, run)
    end,
})
