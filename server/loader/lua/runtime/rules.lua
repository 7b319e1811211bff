-- Runs a rules file as Lua, and keeps the time and the last error of each of its rules.
local catalog = require "tickwire.catalog"
local errors = require "tickwire.errors"
local ffi = require "ffi"
local host = require "tickwire.host"
local native = require "tickwire.native"

local CHUNK_NAME = "rules as Lua"

local bridge = native.bridge

local rules = {}
local references = {} ---@type { line: integer, name: string, is_event: boolean }[]
local first_lines = {} -- of the rule that each line is in
local left_out = {} -- by their first lines
local last_errors = {} -- protects them from the garbage collector while C reads them

---@param path string
function rules.load(path)
    local source, details = host.compile_rules(path)
    if not source then
        error(("%s: %s"):format(path, details), 0)
    end
    references = host.from_json(details, {})
    local capacity = 0
    for line in source:gmatch("(.-)\n") do
        local is_first = line:find("^tw%.")
        capacity = capacity + (is_first and 1 or 0)
        table.insert(first_lines, is_first and #first_lines + 1 or first_lines[#first_lines] or 0)
    end
    bridge.rules = native.keep(ffi.new("tw_bridge_rule[?]", capacity))
    local chunk, problem = load(source, "=" .. CHUNK_NAME, "t")
    return (chunk or error(problem, 0))()
end

---@param reference { name: string, is_event: boolean }
local function check_reference(reference)
    local owner, path = reference.name:match("^([^.]*)(.*)$")
    local converter = (reference.is_event and catalog.event or catalog.component)(owner).converter
    for key in path:gmatch("[^.]+") do
        converter = converter.locate and converter.locate(key)
            or errors.fail("there is no field %s", reference.name)
    end
end

-- A dry run reaches only some blocks, so the names in all of them are checked as a world is set up.
-- Outside a dry run, refusing to start would leave no editor in which to mend them.
function rules.check_references()
    for _, reference in ipairs(references) do
        local exists, problem = pcall(check_reference, reference)
        if not exists then
            problem = ("%s:%d: %s"):format(CHUNK_NAME, reference.line, problem)
            if ffi.C.tw_session_is_dry_run(native.world()) then
                error(problem, 0)
            end
            host.warn("a rule is left out: " .. problem)
            left_out[first_lines[reference.line]] = true
        end
    end
end

---@param text string
---@return integer? line
local function line_in(text)
    return tonumber(text:match(CHUNK_NAME .. ":(%d+)"))
end

---@return integer? line of the rule that is declaring a system or a hook now, if one is
function rules.declaring_line()
    return bridge.rules ~= nil and line_in(errors.where()) or nil
end

---Makes the function do nothing, if a rule is declaring it and that rule is left out.
---@param run fun(...)
---@return fun(...)
function rules.guard(run)
    local line = rules.declaring_line()
    return not line and run or function(...)
        return not left_out[line] and run(...)
    end
end

---Times the function, if a rule is declaring it.
---@param run fun(...)
---@return fun(...)
function rules.measure(run)
    local line = rules.declaring_line()
    if not line or bridge.stopwatch_ns == nil then
        return run
    end
    local rule = bridge.rules[bridge.rule_count]
    rule.line, bridge.rule_count = line, bridge.rule_count + 1
    return function(...)
        local start = bridge.stopwatch_ns()
        run(...)
        rule.runs, rule.total_ns = rule.runs + 1, rule.total_ns + bridge.stopwatch_ns() - start
    end
end

---@param traceback string of a call that was dropped
function rules.note_error(traceback)
    local line = first_lines[line_in(traceback)]
    for i = 0, bridge.rule_count - 1 do
        if bridge.rules[i].line == line then
            last_errors[i] = traceback:match("[^\n]*")
            bridge.rules[i].error = last_errors[i]
        end
    end
end

return rules
