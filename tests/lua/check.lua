-- Assertions for the tests that are written in Lua.
local check = {}

function check.equal(found, wanted)
    if found ~= wanted then
        error(("found %s, wanted %s"):format(found, wanted), 2)
    end
end

-- The message must also name the line of the mistake, which is in the caller's file.
function check.fails(part, action)
    local succeeded, message = pcall(action)
    local file = debug.getinfo(2, "S").short_src
    if succeeded or not message:find(part, 1, true) or message:sub(1, #file) ~= file then
        error(("wanted an error with '%s', not: %s"):format(part, message), 2)
    end
end

return check
