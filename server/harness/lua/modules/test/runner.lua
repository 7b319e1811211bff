-- Loads a file of tests, and runs one of them, for lua_tests.c.
local ffi = require "ffi"
local harness = require "tickwire.harness"

-- The client's functions are in this program. Compiled code would hide the lines of a failure.
ffi.load = function() return ffi.C end
jit.off()

local with_server = require "tickwire.test.server"

local OWN_FOLDER = debug.getinfo(1, "S").source:match("^(.*/)tickwire/test/")

function package.preload.tickwire()
    error("this is a game: tests require \"tickwire.test\", and --game names their game", 0)
end

local runner = {}
local tests = {}

---@param problem any
---@return string # with the lines of the test that led to it, and without those of the harness
local function locate(problem)
    local lines = { (tostring(problem):gsub("^.-share/lua/5%.1/[%w_/]+%.lua:%d+: ", "")) }
    for level = 2, 100 do
        local frame = debug.getinfo(level, "Sl")
        if frame and frame.currentline > 0 and not frame.source:find(OWN_FOLDER, 1, true) then
            lines[#lines + 1] = ("    at %s:%d"):format(frame.short_src, frame.currentline)
        end
    end
    return table.concat(lines, "\n")
end

---@param run function
---@param ... any
local function call(run, ...)
    local succeeded, problem = xpcall(run, locate, ...)
    if not succeeded then
        error(problem, 0)
    end
end

---@param name string
---@param options tickwire.TestOptions
---@param run fun(server: tickwire.Server)
function runner.add(name, options, run)
    local settings = {}
    for key, value in pairs(options.settings or {}) do
        settings[#settings + 1] = ("%s=%s"):format(key, value)
    end
    table.sort(settings)
    tests[#tests + 1] = { name = name, settings = settings, run = run }
    harness.add(name, settings, options.tickets)
end

---@param path string
function runner.load(path)
    package.path = (path:match("^(.*/)") or "./") .. "?.lua;" .. package.path
    local chunk, problem = loadfile(path)
    call(chunk or error(problem, 0))
end

---@param position integer
function runner.run(position)
    call(with_server, tests[position].run)
end

return runner
