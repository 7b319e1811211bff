-- Raises errors that name the line in the script, and not the line in the runtime.
local errors = {}

local MAX_FRAMES = 20

local declaration_location -- of the deferred declaration that is running now

local function is_script_frame(frame)
    return frame and frame.what ~= "C" and not frame.source:find("^=tickwire%.")
end

local function script_frames(limit)
    local frames = {}
    for level = 2, math.huge do
        local frame = debug.getinfo(level, "Sln")
        if not frame or #frames == limit then
            return frames
        elseif is_script_frame(frame) then
            -- Lua takes a function's name from its caller. Hide names that come from the runtime.
            frame.name = is_script_frame(debug.getinfo(level + 1, "S")) and frame.name
            frames[#frames + 1] = frame
        end
    end
end

local function location_of(frame)
    return frame.short_src .. ":" .. frame.currentline
end

local function where()
    local frame = script_frames(1)[1]
    return frame and location_of(frame) .. ": " or declaration_location or ""
end

function errors.fail(format, ...)
    error(where() .. format:format(...), 0)
end

-- Wraps `action` so that its errors, when it runs later, name the script line that is running now.
function errors.bind_location(action)
    local here = where()
    return function()
        declaration_location = here
        action()
        declaration_location = nil
    end
end

-- Formats a value for an error message.
function errors.show(value)
    if type(value) == "string" then
        return '"' .. value:sub(1, 80) .. '"'
    end
    return (tostring(value):gsub("^(%l+): 0x%x+$", "a %1"))
end

function errors.expect(value, expected, what)
    if type(value) ~= expected then
        errors.fail("%s must be a %s, not %s", what, expected, errors.show(value))
    end
    return value
end

-- The message handler. Returns the error, followed by a line for each stack frame of the script.
function errors.traceback(problem)
    local message = tostring(problem):gsub("^tickwire%.%l+:%d+: ", "")
    local lines = { message:find("^.-:%d+: ") and message or where() .. message }
    for _, frame in ipairs(script_frames(MAX_FRAMES)) do
        local name = frame.name and " in " .. frame.name or ""
        lines[#lines + 1] = "  at " .. location_of(frame) .. name
    end
    return table.concat(lines, "\n")
end

return errors
