-- Raises errors that name the line in the script, and not the line in the runtime.
local errors = { OUT_OF_MEMORY = "not enough memory" } -- LuaJIT raises this without a handler

local MAX_FRAMES, MAX_MESSAGE_BYTES = 20, 4096
local COPY_HINT = ": a struct or an array is not a table; make one with tw.copy, and assign it back"
    .. " (a list has :insert and :remove)"

local gsub = string.gsub -- without the check of the stack, which may be full

local declaration_location -- of the deferred declaration that is running now

local function is_script_frame(frame)
    return frame and frame.what ~= "C" and not frame.source:find("^=tickwire%.")
end

local function script_frames(limit)
    local frames = {}
    for level = 2, math.huge do
        local frame = debug.getinfo(level, "Sl")
        if not frame or #frames == limit then
            return frames
        elseif is_script_frame(frame) then
            -- Lua takes a function's name from its caller. Names from the runtime mean nothing, and
            -- asking for the message handler's name after a stack overflow can crash LuaJIT.
            local is_named = is_script_frame(debug.getinfo(level + 1, "S"))
            frame.name = is_named and debug.getinfo(level, "n").name
            frames[#frames + 1] = frame
        end
    end
end

local function location_of(frame)
    return frame.short_src .. ":" .. frame.currentline
end

-- The line of the script that is running, as the prefix of a message.
function errors.where()
    local frame = script_frames(1)[1]
    return frame and location_of(frame) .. ": " or declaration_location or ""
end

function errors.fail(format, ...)
    error(errors.where() .. format:format(...), 0)
end

-- Wraps `action` so that its errors, when it runs later, name the script line that is running now.
function errors.bind_location(action)
    local here = errors.where()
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

-- An error that was raised again at each level of a recursion has a location from each.
local function drop_outer_locations(message)
    local start, previous, count = 1, 1, 0
    while true do
        local following = message:match("^[^:\n]+:%d+: ()", start)
        if not following then
            return count > 3 and message:sub(previous) or message
        end
        start, previous, count = following, start, count + 1
    end
end

local function message_of(problem)
    local message = drop_outer_locations(tostring(problem)):sub(1, MAX_MESSAGE_BYTES)
    message = gsub(message, "^tickwire%.[%l_]+:%d+: ", "")
    message = gsub(message, "%(table expected, got cdata%)$", "%0" .. COPY_HINT)
    return message:find("^.-:%d+: ") and message or errors.where() .. message
end

-- The message handler. Returns the error, followed by a line for each stack frame of the script.
function errors.traceback(problem)
    local lines = { message_of(problem) }
    for _, frame in ipairs(script_frames(MAX_FRAMES)) do
        local name = frame.name and " in " .. frame.name or ""
        lines[#lines + 1] = "  at " .. location_of(frame) .. name
    end
    return table.concat(lines, "\n")
end

return errors
