-- Errors that point at the script's own line, however deep in the runtime they are found.
local errors = {}

local MAX_FRAMES = 20

local blamed -- where the declaration that is being carried out was made

local function is_scripts(frame)
    return frame and frame.what ~= "C" and not frame.source:find("^=tickwire%.")
end

local function script_frames(limit)
    local frames = {}
    for level = 2, math.huge do
        local frame = debug.getinfo(level, "Sln")
        if not frame or #frames == limit then
            return frames
        elseif is_scripts(frame) then
            -- A function goes by its caller's name for it, and the runtime's would mean nothing.
            frame.name = is_scripts(debug.getinfo(level + 1, "S")) and frame.name
            frames[#frames + 1] = frame
        end
    end
end

local function place_of(frame)
    return frame.short_src .. ":" .. frame.currentline
end

local function where()
    local frame = script_frames(1)[1]
    return frame and place_of(frame) .. ": " or blamed or ""
end

function errors.fail(format, ...)
    error(where() .. format:format(...), 0)
end

-- Returns `action`, made to blame the line that is running now for whatever it does wrong later.
function errors.blaming_here(action)
    local here = where()
    return function()
        blamed = here
        action()
        blamed = nil
    end
end

-- A value, as a message shows it.
function errors.show(value)
    if type(value) == "string" then
        return '"' .. value:sub(1, 80) .. '"'
    end
    return (tostring(value):gsub("^(%l+): 0x%x+$", "a %1"))
end

function errors.expect(value, wanted, what)
    if type(value) ~= wanted then
        errors.fail("%s must be a %s, not %s", what, wanted, errors.show(value))
    end
    return value
end

-- The message handler: the error, and then a line for each of the script's calls.
function errors.describe(problem)
    local message = tostring(problem):gsub("^tickwire%.%l+:%d+: ", "")
    local lines = { message:find("^.-:%d+: ") and message or where() .. message }
    for _, frame in ipairs(script_frames(MAX_FRAMES)) do
        local name = frame.name and " in " .. frame.name or ""
        lines[#lines + 1] = "  at " .. place_of(frame) .. name
    end
    return table.concat(lines, "\n")
end

return errors
