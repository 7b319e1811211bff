-- Checks the binding's declarations against the headers. Returns how many it compared.
local function read(path)
    local file = assert(io.open(path))
    local text = file:read("*a")
    file:close()
    return text
end

local function squeeze(code)
    return (code:gsub("/%*.-%*/", ""):gsub("%s+", " "):gsub(" ?([^%w_ ]) ?", "%1"))
end

return function(root)
    local headers = squeeze(read(root .. "/protocol/include/tickwire/schema.h")
        .. read(root .. "/protocol/include/tickwire/cause.h")
        .. read(root .. "/client_lib/include/tickwire/client.h"))
    local binding = read(root .. "/client_lib/bindings/lua/tickwire_client.lua")
    local declared = squeeze(binding:match("ffi.cdef %[%[%s*(.-)%]%]"))

    local count = 0
    local without_inner_ends = declared:gsub("%b{}", function(body) return body:gsub(";", "\1") end)
    for statement in without_inner_ends:gmatch(".-;") do
        statement = statement:gsub("\1", ";")
        assert(headers:find(statement, 1, true), "not in the headers: " .. statement)
        count = count + 1
    end
    return count
end
